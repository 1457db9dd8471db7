"""Marks, percent formats, split years, day numbers, and the files of statistics programs."""

import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt

import eigenrank
from eigenrank.tasks import ingest, load_spec, validate

from helpers import evaluate, suppliers

SPEC = {"entity": "name", "indicators": {"rate": "positive"}}


def rates(path, **source):
    spec = load_spec(SPEC | {"source": {"file": path, **source}})
    return validate(ingest(spec), "", spec).values["rate"].fillna(-1).tolist()


def with_rate(folder, written):
    (folder / "k.csv").write_text(f"name,rate\nA,1.5\nB,{written}\nC,2\n", "utf-8")
    return folder / "k.csv"


@pytest.mark.parametrize("written", ["72.1 p", "72.1 ep", "72.1 (e)", "72.1*", "72.1¹", "72.1 "])
def test_a_flag_after_a_value_is_no_part_of_it(tmp_path, written):
    assert rates(with_rate(tmp_path, written)) == [1.5, 72.1, 2]


@pytest.mark.parametrize("written", [":", ": c", "..", "…"])
def test_an_offices_mark_for_no_value(tmp_path, written):
    assert rates(with_rate(tmp_path, written)) == [1.5, -1, 2]


@pytest.mark.parametrize("written", ["1.2 bn", "3 m", "5 k"])
def test_a_multiplier_is_no_flag(tmp_path, written):
    with pytest.raises(eigenrank.InputError, match=written):
        rates(with_rate(tmp_path, written))


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_cells_shown_as_percentages_among_plain_ones_are_refused_or_read_as_shown(tmp_path, suffix):
    path, rows = tmp_path / f"k.{suffix}", [["name", "rate"], ["A", 62], ["B", 0.55], ["C", 70]]
    if suffix == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.active["B3"].number_format = "0%"
        book.save(path)
    elif suffix == "xls":
        book = xlwt.Workbook()
        sheet = book.add_sheet("data")
        for k, (name, rate) in enumerate(rows):
            sheet.write(k, 0, name)
            sheet.write(k, 1, rate, xlwt.easyxf(num_format_str="0%" if rate == 0.55 else "General"))
        book.save(path)
    else:
        with pd.ExcelWriter(path, engine="odf") as book:
            pd.DataFrame(rows[1:], columns=rows[0]).to_excel(book, index=False)
            book.book.spreadsheet.firstChild.childNodes[2].childNodes[1].setAttribute(
                "valuetype", "percentage"
            )
    with pytest.raises(eigenrank.InputError, match='"rate" has numbers with and without %, such as "55%"'):
        rates(path)
    assert rates(path, percent="points") == [62, 55, 70]


def periods(*written, **keys):
    frame = pd.concat(suppliers().assign(quarter=each) for each in written)
    return evaluate(frame, period={"column": "quarter", **keys}).verdicts["period"].tolist()


@pytest.mark.slow
def test_split_years_are_years_and_months_stay_months():
    assert periods("2006/07", "2007/08") == periods("2006-2007", "2007-2008") == ["2007", "2008"]
    assert periods("1999/00", fiscal_year_named_by="start") == ["1999"]
    assert periods("2006/07", "2006/08") == ["2006-07", "2006-08"]
    assert periods("2006-07") == periods("2006/07", frequency="month") == ["2006-07"]
    with pytest.raises(eigenrank.InputError, match="a month or a split year"):
        periods("2006/07")


def test_a_spreadsheets_day_numbers_are_dates():
    assert periods(45_382, 45_383, frequency="quarter") == ["2024-Q1", "2024-Q2"]


@pytest.mark.costly_cases
@pytest.mark.parametrize("suffix", ["dta", "sav"])
def test_stata_and_spss_files_bring_their_labels(project, suffix):
    path, frame = project.folder / f"k.{suffix}", pd.DataFrame({"name": [1, 2, 3], "rate": [1.5, 2.5, 2]})
    labels = {"name": {1: "A", 2: "B", 3: "C"}}
    getattr(pyreadstat, f"write_{suffix}")(
        frame, str(path), column_labels=["", "On time"], variable_value_labels=labels
    )
    assert rates(path) == [1.5, 2.5, 2]
    project.init(path, "--rest", "positive")
    project.evaluate()
    assert project.values("SELECT entity || entity_label FROM ranking ORDER BY rank") == ["2B", "3C", "1A"]
    assert load_spec(project.spec).indicators["rate"].label == "On time"
