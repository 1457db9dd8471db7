"""Files as people save them give the clean file's values, or a message that names the cause."""

import datetime

import openpyxl
import pandas as pd
import pytest
import xlwt

import eigenrank
from eigenrank.sources.reading import read_source
from eigenrank.sources.wanted import wanted_for_ranking
from eigenrank.tasks import ingest, load_spec, screen, validate

HEADER = ["code", "name", "rate", "cost"]
ROWS = [
    ["007", "Müller GmbH", 0.95, 1234.5],
    ["012", "Café, Noir", 0.077, 987.25],
    ["020", "Björk & Söhne", 0.5, -12000.0],
]
CLEAN = (
    'code,name,rate,cost\n007,Müller GmbH,0.95,1234.5\n012,"Café, Noir",0.077,987.25\n020,Björk & '
    "Söhne,0.5,-12000\n"
)
SPEC = {"entity": {"id": "code", "label": "name"}, "indicators": {"rate": "positive", "cost": "negative"}}


def read(path, settings=None, **source):
    spec = load_spec(SPEC | (settings or {}) | {"source": {"file": path, **source}})
    loaded = ingest(spec)
    return validate(loaded, loaded.periods[-1], spec)


def rows_of(panel):
    return pd.concat([panel.entities[["entity", "entity_label"]], panel.values], axis=1).to_numpy().tolist()


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "kpis.csv").write_bytes(text.encode(encoding))
        return tmp_path / "kpis.csv"

    return save


def semicolons(*values, header="code;name;rate;cost"):
    return "\n".join([header, *(f"{row[0]};{row[1]};{each}" for row, each in zip(ROWS, values, strict=True))])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_western_encodings(saved, encoding):
    assert rows_of(read(saved(CLEAN.replace("\n", "\r\n"), encoding))) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
def test_a_chinese_sheet_with_its_title_total_and_note(saved, encoding):
    text = "2024年供应商考核表,,\n供应商,准时率,单价\n华东机械,９５％,1250元\n北方重工,87%,1025元\n"  # noqa: RUF001
    text += "南海化工,99%,1400元\n合计,,3675元\n备注：数据来自采购部,,\n"
    settings = {"entity": "供应商", "indicators": {"准时率": "positive", "单价": "negative"}}
    panel = read(saved(text, encoding), settings)
    screened = screen(panel, load_spec(settings))
    assert screened.values.to_numpy().tolist() == [[0.87, 1025], [0.95, 1250], [0.99, 1400]]
    assert screened.findings.query("code == 'total_row'")["entity"].tolist() == ["合计"]
    assert "备注" in panel.findings["message"].item()


@pytest.mark.parametrize(
    "text",
    [
        semicolons("0,95;1.234,5", "0,077;987,25", "0,5;-12.000"),
        semicolons("95 %;1 234,50 €", "7,7 %;987,25 €", "50 %;−12 000,00 €").replace(";", "\t"),
        semicolons("95%;$1,234.50", "7.7%;$987.25", "50%;($12,000.00)"),
        semicolons(
            ".95;1'234.5", "7.7E-2;+987.25", "0.50;12000-", header=" Code ;NAME;Rate\N{NO-BREAK SPACE};cost;;"
        ),
        "sep=,\nSupplier review\n\n"
        + CLEAN.replace("\n012", "\n,,,\n\n012")
        + "\nSource: ERP\nPrinted 2024-04-02",
        CLEAN.replace("cost\n", "cost\n,,%,EUR per 100 kg\n"),
        CLEAN.replace("007", '="007"') + ",Total,1.527,-9778.25\n",
    ],
)
def test_layouts_and_number_formats(saved, text):
    assert rows_of(read(saved(text))) == ROWS


@pytest.mark.parametrize("marker", ["", "-", "N/A", "n.a.", "#N/A", "NULL", "—", "无"])
def test_markers_of_an_empty_cell(saved, marker):
    assert read(saved(CLEAN.replace("0.077", marker))).values["rate"].isna().tolist() == [False, True, False]


def test_a_last_entity_with_no_values_is_not_taken_for_a_note(saved):
    assert read(saved(CLEAN + "NA,Namibia,,\n")).entities["entity"].tolist() == ["007", "012", "020", "NA"]


@pytest.mark.parametrize(
    ("text", "settings", "phrase", "cure", "first"),
    [
        (semicolons("1;1.234", "2;987", "3;12.000"), {}, "source.decimal", {"decimal": ","}, [1, 1234]),
        (semicolons("95%;1", "87;2", "50%;3"), {}, "with and without %", {"percent": "points"}, [95, 1]),
        (
            semicolons("95%;1", "87%;2", "50%;3"),
            {"indicators": {"rate": {"direction": "target", "target": 90, "basis": "x"}, "cost": "negative"}},
            "source.percent",
            {"percent": "points"},
            [95, 1],
        ),
    ],
)
def test_what_is_ambiguous_names_the_key_that_settles_it(saved, text, settings, phrase, cure, first):
    with pytest.raises(eigenrank.InputError, match=phrase):
        read(saved(text), settings)
    assert read(saved(text), settings, **cure).values.iloc[0].tolist() == first


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        (CLEAN.replace('"', ""), "row 3 has 5 cells, and the header 4"),
        (CLEAN.replace('Noir"', "Noir"), "row 3"),
        ("Title\n\n" + CLEAN.replace("012", ""), "row 5: no code"),
        (semicolons("1;$5", "2;€6", "3;$7"), "mixes the currencies"),
        (semicolons("1;5.5", "2;6,5", "3;7"), "both a decimal point and a decimal comma"),
        (semicolons("1;5", "2;12..5", "3;7"), 'code "012", cost: "12..5"'),
        ("", "has no header"),
    ],
)
def test_what_is_wrong_is_named(saved, text, phrase):
    with pytest.raises(eigenrank.InputError, match=phrase):
        read(saved(text))


def test_dates_are_read_in_the_order_that_they_show_or_the_spec_gives(saved):
    def period(day, **source):
        text = semicolons(*[f"1;2;{day}"] * 3, header="code;name;rate;cost;day")
        return read(saved(text), {"period": {"column": "day", "frequency": "month"}}, **source).period

    assert period("31.03.2024") == period("3/31/24") == period("31 Mar 2024") == "2024-03"
    assert period("01/02/2024", date_order="dmy") == "2024-02"
    with pytest.raises(eigenrank.InputError, match="date_order"):
        period("01/02/2024")


def test_parquet_and_xls(tmp_path):
    pd.DataFrame(ROWS, columns=HEADER).to_parquet(tmp_path / "k[1].parquet")
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for row, cells in enumerate([HEADER, *ROWS]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(tmp_path / "k.xls")
    assert rows_of(read(tmp_path / "k[1].parquet")) == rows_of(read(tmp_path / "k.xls")) == ROWS


def test_a_workbooks_sheet_header_merged_cells_and_dates_are_found(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "kpis.xlsx"
    book.active.append(["Read me first"])
    sheet = book.create_sheet("data")
    for cells in [["Supplier review"], [], [None, *HEADER, "day"], *([None, *row] for row in ROWS)]:
        sheet.append(cells)
    sheet["F4"], sheet["E5"] = datetime.date(2024, 3, 31), "987,25"
    sheet.merge_cells("F4:F6")
    book.save(path)
    panel = read(path, {"period": {"column": "day", "frequency": "quarter"}})
    assert (panel.period, rows_of(panel)) == ("2024-Q1", ROWS)
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(eigenrank.InputError, match=r"source\.sheet"):
        read(path)
    assert rows_of(read(path, sheet="data")) == ROWS


@pytest.mark.parametrize("name", ["kpis.xlsx", "kpis.parquet"])
def test_a_file_that_is_not_what_its_name_says(tmp_path, name):
    (tmp_path / name).write_text(CLEAN, "utf-8")
    with pytest.raises(eigenrank.InputError, match="cannot be read"):
        read(tmp_path / name)


@pytest.mark.parametrize("name", ["华为", "上海", "甲", "Peña", "Øst"])
def test_one_short_name_is_enough_to_show_the_encoding(saved, name):
    text = f"code,name,rate,cost\n1,{name},0.9,12\n2,Acme,0.8,11\n3,Borg,0.7,10\n"
    assert rows_of(read(saved(text, "cp1252" if name[-1].isascii() else "gb18030")))[0][1] == name


def test_cells_shown_as_percentages_never_slip_through_a_gate_in_points(tmp_path):
    book = openpyxl.Workbook()
    for row in [[], [None, *HEADER], *([None, *row] for row in ROWS)]:
        book.active.append(row)
    for _, _, _, rate, cost in book.active.iter_rows(min_row=3):
        rate.number_format, cost.number_format = "0.0%", '0"%"'
    book.save(tmp_path / "kpis.xlsx")
    gated = {"indicators": {"rate": {"direction": "negative", "gate": {"max": 10}}, "cost": "negative"}}
    with pytest.raises(eigenrank.InputError, match='"rate" has percentages'):
        read(tmp_path / "kpis.xlsx", gated)
    values = read(tmp_path / "kpis.xlsx", gated, percent="points").values
    assert values.to_numpy().tolist() == [[95, 1234.5], [7.7, 987.25], [50, -12000]]


@pytest.mark.parametrize("last", ["2026-01-01 08:01,1,2,,,,", "B:1,1e-05,2e-05,1e-05,1e-05,1e-05,1e-05"])
def test_a_last_row_of_numbers_is_not_taken_for_a_note(tmp_path, last):
    (tmp_path / "k.csv").write_text(f"key;a;b;c;d;e;f\nA;1;2;3;4;5;6\n{last.replace(',', ';')}\n")
    settings = {"entity": "key", "indicators": {"a": "positive", "b": "negative"}}
    spec = load_spec(settings | {"source": {"file": tmp_path / "k.csv"}})
    assert len(read_source(spec.source, wanted_for_ranking(spec)).rows) == 2
