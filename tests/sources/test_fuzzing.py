"""The parsers that we wrote, on generated text: each reads it rightly, or refuses it in words."""

import json
import math
import re
from contextlib import suppress
from datetime import date, timedelta
from itertools import islice
from random import Random

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import eigenrank
from eigenrank.schemas.coercion import as_numbers
from eigenrank.sources.times import Clock
from eigenrank.sources.written_dates import iso_dates
from eigenrank.sources.written_numbers import WrittenNumbers, decimal_mark
from eigenrank.spec.job import Job
from eigenrank.spec.loading import load_job, load_spec
from eigenrank.spec.periods import Calendar, parse_day, parse_period
from eigenrank.spec.yaml_file import read_yaml
from eigenrank.tasks import ingest, validate

from helpers import ROOT, SEEDS

TIMES = "2024|1999|9999|0000|0|1|02|12|13|31|q|H|fy|-|/|.| |T|:|Z|+08|年|月|季度|上半年|mar|Sept|٣|²|\uff12"
NUMBERS = "0|1|12|123|.|,| |'|-|−|+|(|)|%|$|元|EUR|e|E9|e999|\uff15|٣|²|nan|inf|true|n/a|_"
YAML = "\n|  |\t|: |- |? |[|]|{|}|,|'|\"|&a |*a|<<: |!!set |!!binary |!!float |!!bool |%|#|~|.inf|0x|---"
MANUAL = "".join(page.read_text("utf-8") for page in sorted((ROOT / "docs").glob("*.md")))
SPECS = re.findall(r"(?s)```yaml\n(.*?)```", MANUAL)
WORDS = re.findall(r"`([a-z_]+)`", MANUAL)


@pytest.fixture
def cases():
    return map(Random, range(3 * SEEDS))


def made_of(pieces, rng):
    return "".join(rng.choices([*pieces.split("|"), chr(rng.randrange(0xD800))], k=rng.randint(0, 6)))


def any_value(rng, depth=2):
    plain = [
        None,
        True,
        0,
        -1,
        2,
        0.5,
        10**30,
        1e308,
        rng.choice(WORDS),
        made_of(TIMES, rng),
        made_of(NUMBERS, rng),
    ]
    if not depth or rng.random() < 0.6:
        return rng.choice(plain)
    inner = [any_value(rng, depth - 1) for _ in range(rng.randint(0, 3))]
    return rng.choice([inner, {rng.choice(WORDS): each for each in inner}])


def read_numbers(texts, decimal=None):
    column = WrittenNumbers("cost", pa.array(texts), *np.zeros((2, len(texts)), dtype=bool))
    return as_numbers(column.read(decimal or decimal_mark(column, set(), None), None).to_pandas())


def test_a_period_that_is_read_is_written_back_as_itself_and_holds_its_own_start(cases):
    texts = {made_of(TIMES, rng) for rng in cases for _ in range(100)}
    assert all(day.year >= 1000 for day in filter(None, map(parse_day, texts)))
    periods = set(filter(None, map(parse_period, texts)))
    assert len(periods) > 10
    for period in periods:
        assert parse_period(str(period)) == period
        for calendar in map(Calendar, range(-11, 12)):
            assert calendar.containing(calendar.start(period), period.months) == period


@pytest.mark.slow
def test_any_text_is_a_time_or_is_refused(cases):
    for rng in cases:
        texts = [
            rng.choice(["", "2024-03-31", "1/2/2024"]) + made_of(TIMES, rng) for _ in range(rng.randint(1, 2))
        ]
        zone = rng.choice([None, "Europe/Berlin"])
        with suppress(eigenrank.SpecError):
            Clock("time", zone, is_numeric=False).bound(texts[0], is_end=True)
        with suppress(eigenrank.InputError):
            column = iso_dates("time", pa.array(texts), None).to_pandas()
            assert len(Clock.of(column, zone).read(column, "the file")) == len(texts)


@pytest.mark.parametrize("form", ["%d.%m.%Y", "%d/%m/%y", "%d %b %Y", "%B %d, %Y"])
def test_a_date_is_read_as_it_was_meant(cases, form):
    days = [date(1970, 1, 1) + timedelta(rng.randrange(35_000)) for rng in cases]
    written = pa.array([day.strftime(form) for day in days])
    assert iso_dates("day", written, None).to_pylist() == list(map(str, days))


@pytest.mark.slow
def test_no_number_comes_from_text_that_has_none(cases):
    for rng in cases:
        texts = [made_of(NUMBERS, rng).strip() for _ in range(rng.randint(1, 3))]
        as_numbers(pd.Series(texts))
        with suppress(eigenrank.InputError):
            for text, number in zip(texts, read_numbers(texts, rng.choice([None, ".", ","])), strict=True):
                assert not math.isfinite(number) or text == "true" or any(map(str.isnumeric, text))


@pytest.mark.slow
def test_a_number_is_read_as_it_was_meant_or_is_called_ambiguous(cases):
    for rng in cases:
        places, size = rng.randint(0, 4), 10 ** rng.randint(1, 12)
        marks, form = rng.choice([",.", ".,", " ,", "'."]), rng.choice(["{}", "${}", "{} EUR"])
        meant = [rng.randint(-size, size) / 10**places for _ in range(rng.randint(1, 4))]
        texts = [form.format(f"{each:,.{places}f}".translate(str.maketrans(",.", marks))) for each in meant]
        assert read_numbers(texts, marks[1]).tolist() == meant
        with suppress(eigenrank.InputError):
            assert read_numbers(texts).tolist() == meant


def assert_refused_or_stored_and_read_back(path):
    try:
        spec = load_job(path, Job)
        spec = load_spec(path) if spec.kind == "evaluation" else spec
    except eigenrank.SpecError:
        return
    assert type(spec).parse(json.loads(spec.as_stored())).as_stored() == spec.as_stored()


def test_a_spec_with_any_text_put_in_is_valid_or_refused(cases, project):
    for rng in cases:
        text = rng.choice(SPECS)
        at = rng.randrange(len(text))
        project.spec.write_text(text[:at] + made_of(YAML, rng) + text[at + rng.randrange(20) :], "utf-8")
        assert_refused_or_stored_and_read_back(project.spec)


def test_a_spec_with_any_value_put_in_is_valid_or_refused(cases, project):
    for rng in cases:
        project.spec.write_text(rng.choice(SPECS), "utf-8")
        written = section = read_yaml(project.spec)
        while (inner := [each for each in section.values() if isinstance(each, dict)]) and rng.random() < 0.5:
            section = rng.choice(inner)
        section[rng.choice([*section, *rng.sample(WORDS, 4)])] = any_value(rng)
        project.spec.write_text(json.dumps(written, default=str, ensure_ascii=False), "utf-8")
        assert_refused_or_stored_and_read_back(project.spec)


def spoilt(table, rng):
    at = rng.randrange(len(table))
    return table[:at] + made_of(f'{NUMBERS}|{TIMES}|,|,|\n|"|Total', rng) + table[at + rng.randrange(4) :]


@pytest.mark.slow
def test_a_cross_table_with_any_text_put_in_is_read_or_refused(cases, tmp_path):
    examples = re.findall(r"(?s)```text\n([^[]*?│ layout.*?)```", MANUAL)
    shared = "source: k.csv\nentity: town\nperiod: year\nindicators: {income: positive, jobs: positive}\n"
    read = 0
    for rng in islice(cases, SEEDS):
        lines, settings = zip(*(line.split("│") for line in rng.choice(examples).splitlines()), strict=True)
        (tmp_path / "k.csv").write_text(spoilt("\n".join(map(str.strip, lines)), rng), "utf-8")
        (tmp_path / "spec.yaml").write_text(shared + settings[0].strip(), "utf-8")
        spec = load_spec(tmp_path / "spec.yaml")
        with suppress(eigenrank.InputError):
            read += len(validate(ingest(spec), "2021", spec).entities) > 0
    assert read > SEEDS / 20
