"""What Stata, SPSS and unusual workbooks store is read as its own program shows it."""

from datetime import date
from zipfile import ZipFile

import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

import eigenrank
from eigenrank.tasks import ingest, load_spec

RATES = {"name": ["A", "B", "C"], "rate": [60.1, 70.2, 80.3]}


def spec(path, source=None, **keys):
    return load_spec(
        {"source": {"file": path, **(source or {})}, "entity": "name", "indicators": {"rate": "positive"}}
        | keys
    )


def spss_seconds(day):
    return (day - date(1582, 10, 14)).total_seconds()


@pytest.mark.parametrize(
    ("suffix", "shown_as", "stored", "frequency", "period"),
    [
        ("dta", "%tdDD/NN/CCYY", (date(2024, 3, 31) - date(1960, 1, 1)).days, "month", "2024-03"),
        (
            "dta",
            "%tcDDmonCCYY_HH:MM",
            (date(2024, 3, 31) - date(1960, 1, 1)).days * 86_400_000,
            "month",
            "2024-03",
        ),
        ("dta", "%tq", 4 * 64 + 1, None, "2024-Q2"),
        ("dta", "%tmCCYY-NN", 12 * 64 + 10, None, "2024-11"),
        ("dta", "%th", 2 * 64 + 1, None, "2024-H2"),
        ("dta", "%ty", 2024, None, "2024"),
        ("sav", "QYR8", spss_seconds(date(2024, 4, 1)), None, "2024-Q2"),
        ("sav", "MOYR8", spss_seconds(date(2024, 11, 1)), None, "2024-11"),
    ],
)
def test_dates_are_read_in_any_format(tmp_path, suffix, shown_as, stored, frequency, period):
    path = tmp_path / f"k.{suffix}"
    write = getattr(pyreadstat, f"write_{suffix}")
    write(pd.DataFrame(RATES).assign(day=float(stored)), str(path), variable_format={"day": shown_as})
    assert ingest(spec(path, period={"column": "day", "frequency": frequency})).periods == (period,)


def test_two_codes_with_one_label_stay_two_entities(tmp_path):
    frame, labels = pd.DataFrame(RATES).assign(name=[1, 2, 3]), {1: "Ash", 2: "Ash", 3: "Elm"}
    pyreadstat.write_sav(frame, str(tmp_path / "k.sav"), variable_value_labels={"name": labels})
    by_label = eigenrank.evaluate(spec(tmp_path / "k.sav", aggregate="mean"))
    assert sorted(by_label.ranking["entity"]) == ["Ash [1]", "Ash [2]", "Elm"]
    by_code = eigenrank.evaluate(spec(tmp_path / "k.sav", entity={"id": "name", "label": "name (label)"}))
    assert sorted(by_code.ranking["entity"] + by_code.ranking["entity_label"]) == ["1Ash", "2Ash", "3Elm"]


def test_labelled_answers_on_a_scale_are_indicators_and_labelled_categories_are_not(tmp_path):
    scale = dict(enumerate(["gar nicht", "wenig", "teils", "ziemlich", "sehr"], 1))
    frame = pd.DataFrame(
        {"name": [*"ABCDEF"], "x": [1, 2, 3, 4, 5, 2], "y": [2, 1, 3, 5, 4, 4], "zone": [1, 2] * 3}
    )
    labels = {"x": scale, "y": scale, "zone": {1: "Nord", 2: "West"}}
    pyreadstat.write_sav(frame, str(tmp_path / "k.sav"), variable_value_labels=labels)
    draft = eigenrank.init(tmp_path / "k.sav", tmp_path / "spec.yaml", rest="positive")
    assert list(load_spec(draft.path).indicators) == ["x", "y"]


def test_a_single_precision_number_passes_a_gate_at_its_own_value(tmp_path):
    pd.DataFrame(RATES).astype({"rate": "float32"}).to_stata(tmp_path / "k.dta", write_index=False)
    result = eigenrank.evaluate(
        spec(tmp_path / "k.dta", indicators={"rate": {"direction": "positive", "gate": {"min": 60.1}}})
    )
    assert set(result.ranking["status"]) == {"ranked"}


def test_an_old_stata_file_is_read_in_the_stated_encoding(tmp_path):
    garbled = [name.encode("gbk").decode("latin-1") for name in ("北京", "上海", "天津")]
    pd.DataFrame(RATES).assign(name=garbled).to_stata(tmp_path / "k.dta", write_index=False, version=114)
    assert ingest(spec(tmp_path / "k.dta", {"encoding": "gbk"})).rows["name"].tolist() == [
        "北京",
        "上海",
        "天津",
    ]


def workbook(path, rates, number_format="General"):
    book = openpyxl.Workbook()
    for row in [("name", "rate"), *zip("ABC", rates, strict=True)]:
        book.active.append(row)
    for cell in book.active["B"]:
        cell.number_format = number_format
    book.save(path)
    return path


def test_a_strict_workbook_shows_its_percentages(tmp_path):
    with (
        ZipFile(workbook(tmp_path / "usual.xlsx", [0.5, 0.6, 0.7], "0%")) as usual,
        ZipFile(tmp_path / "k.xlsx", "w") as strict,
    ):
        for name in usual.namelist():
            xml = usual.read(name).replace(
                b"schemas.openxmlformats.org/spreadsheetml/2006/", b"purl.oclc.org/ooxml/spreadsheetml/"
            )
            strict.writestr(
                name,
                xml.replace(
                    b"schemas.openxmlformats.org/officeDocument/2006/relationships",
                    b"purl.oclc.org/ooxml/officeDocument/relationships",
                ),
            )
    assert ingest(spec(tmp_path / "k.xlsx", {"percent": "points"})).rows["rate"].tolist() == [50, 60, 70]


@pytest.mark.parametrize("stored", ["nothing", 0, 2])
def test_formulas_with_no_stored_value_say_so(tmp_path, stored):
    path = workbook(tmp_path / "k.xlsx", [1, "=1+1", 3])
    if stored != "nothing":
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            sheet.write_column(0, 0, ["name", *"ABC"])
            sheet.write_column(0, 1, ["rate", 1, 0, 3])
            sheet.write_formula(2, 1, "=1+1", None, stored)
    if stored == 2:
        assert ingest(spec(path)).rows["rate"].tolist() == [1, 2, 3]
        return
    with pytest.raises(eigenrank.InputError, match=r'(?s)no stored value.*"rate", from row 3'):
        ingest(spec(path))


def test_a_file_called_xls_may_be_a_newer_workbook_or_a_web_page(tmp_path):
    path = workbook(tmp_path / "k.xlsx", [0.5, 0.6, 0.7], "0%").rename(tmp_path / "k.xls")
    assert ingest(spec(path, {"percent": "points"})).rows["rate"].tolist() == [50, 60, 70]
    path.write_text(pd.DataFrame(RATES).to_html())
    with pytest.raises(eigenrank.InputError, match="web page"):
        ingest(spec(path))
