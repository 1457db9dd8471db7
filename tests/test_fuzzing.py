"""The parsers that we wrote, on generated text: each reads it rightly, or refuses it in words."""

import json
import math
import re
from contextlib import suppress
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

import eigenrank
from eigenrank.schemas.cells import as_numbers
from eigenrank.schemas.periods import Calendar, parse_day, parse_period
from eigenrank.schemas.series.times import Clock
from eigenrank.schemas.written_dates import iso_dates
from eigenrank.schemas.written_numbers import WrittenNumbers, decimal_mark
from eigenrank.tasks.spec_file import load_any, load_spec
from eigenrank.tasks.yaml_file import read_yaml

from helpers import ROOT, SEEDS

fuzz = settings(max_examples=2 * SEEDS, derandomize=True, deadline=None, database=None)


def made_of(pieces):
    return st.lists(st.sampled_from(pieces.split("|")) | st.characters(codec="utf-8"), max_size=7).map(
        "".join
    )


times = made_of(
    "2024|1999|9999|0000|0|1|02|12|13|31|q|H|fy|-|/|.| |T|:|Z|+08|年|月|季度|上半年|mar|Sept|٣|²|\uff12"
)
numbers = made_of("0|1|12|123|.|,| |'|-|−|+|(|)|%|$|元|EUR|e|E9|e999|\uff15|٣|²|nan|inf|true|n/a|_")
SPECS = [
    text
    for page in sorted((ROOT / "docs").glob("*.md"))
    for text in re.findall(r"(?s)```yaml\n(.*?)```", page.read_text("utf-8"))
]
KEYS = sorted(
    {
        key
        for page in (ROOT / "docs").glob("*.md")
        for key in re.findall(r"`([a-z_]+)`", page.read_text("utf-8"))
    }
)
words = st.sampled_from(KEYS)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | words | times | numbers,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=5,
)


@fuzz
@given(times, st.integers(-11, 11))
def test_a_period_that_is_read_is_written_back_as_itself_and_holds_its_own_start(text, offset):
    parse_day(text)
    if period := parse_period(text):
        calendar = Calendar(offset)
        assert parse_period(str(period)) == period
        assert calendar.containing(calendar.start(period), period.months) == period


@fuzz
@given(st.lists(times, min_size=1, max_size=3), st.sampled_from([None, "Europe/Berlin"]))
def test_any_text_is_a_time_or_is_refused(texts, zone):
    with suppress(eigenrank.EigenrankError):
        Clock("time", zone, is_numeric=False).bound(texts[0], is_end=True)
    with suppress(eigenrank.InputError):
        column = iso_dates("time", pa.array(texts), None).to_pandas()
        assert len(Clock.of(column, zone).read(column, "the file")) == len(texts)


@fuzz
@given(
    st.dates(date(1970, 1, 1), date(2067, 1, 1)),
    st.sampled_from(["%d.%m.%Y", "%d/%m/%y", "%d %b %Y", "%B %d, %Y"]),
)
def test_a_date_is_read_as_it_was_meant(day, form):
    assert iso_dates("day", pa.array([day.strftime(form)]), "dmy").to_pylist() == [day.isoformat()]


def read_numbers(texts, decimal=None):
    column = WrittenNumbers("cost", pa.array(texts), np.zeros(len(texts), dtype=bool))
    return as_numbers(column.read(decimal or decimal_mark(column, set(), None), None).to_pandas())


@fuzz
@given(st.lists(numbers.map(str.strip), min_size=1, max_size=3), st.sampled_from([None, ".", ","]))
def test_no_number_comes_from_text_that_has_none(texts, decimal):
    as_numbers(pd.Series(texts))
    with suppress(eigenrank.InputError):
        for text, number in zip(texts, read_numbers(texts, decimal), strict=True):
            assert not math.isfinite(number) or text.lower() == "true" or any(map(str.isnumeric, text))


@fuzz
@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=4),
    st.integers(0, 4),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(["{}", "${}", "{} EUR"]),
)
def test_a_number_is_read_as_it_was_meant_or_is_called_ambiguous(wholes, places, marks, form):
    meant = [whole / 10**places for whole in wholes]
    texts = [form.format(f"{each:,.{places}f}".translate(str.maketrans(",.", marks))) for each in meant]
    assert read_numbers(texts, marks[1]).tolist() == meant
    with suppress(eigenrank.InputError):
        assert read_numbers(texts).tolist() == meant


@fuzz
@given(data=st.data())
def test_a_spec_with_any_text_put_in_is_valid_or_refused(tmp_path_factory, data):
    text = data.draw(st.sampled_from(SPECS))
    at = data.draw(st.integers(0, len(text)))
    noise = data.draw(
        made_of(
            "\n|  |\t|: |- |? |[|]|{|}|,|'|\"|&a |*a|<<: |"
            "!!set |!!binary |!!float |!!bool |!!timestamp |%|#|~|.inf|0x|---"
        )
    )
    path = tmp_path_factory.getbasetemp() / "fuzzed.yaml"
    path.write_text(text[:at] + noise + text[at + data.draw(st.integers(0, 20)) :], "utf-8")
    with suppress(eigenrank.SpecError):
        assert json.loads(load_any(path).as_stored())


@fuzz
@given(data=st.data())
def test_a_spec_with_any_value_put_in_is_refused_or_can_be_stored_and_read_back(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "changed.yaml"
    path.write_text(data.draw(st.sampled_from(SPECS)), "utf-8")
    written = section = read_yaml(path)
    while (inner := [each for each in section.values() if isinstance(each, dict)]) and data.draw(
        st.booleans()
    ):
        section = data.draw(st.sampled_from(inner))
    section[data.draw(st.sampled_from(list(section)) | words)] = data.draw(values)
    path.write_text(json.dumps(written, default=str, ensure_ascii=False), "utf-8")
    try:
        spec = load_any(path)
        spec = load_spec(path) if spec.kind == "evaluation" else spec
    except eigenrank.SpecError:
        return
    assert type(spec).parse(json.loads(spec.as_stored())).as_stored() == spec.as_stored()
