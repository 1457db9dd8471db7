"""`init` finds the right reading of a table, or says what it cannot tell."""

import re
import shutil

import numpy as np
import openpyxl
import pandas as pd
import pexpect
import pytest

import eigenrank
from eigenrank.sources.survey.choices import ChoiceNeededError, Hints
from eigenrank.sources.survey.rankings import survey
from eigenrank.sources.survey.tables import source_at
from eigenrank.tasks import load_spec

from helpers import command, plant
from surveying import (
    CASES,
    RATES,
    TABLE,
    TOWNS,
    drafted,
    from_frame,
    from_text,
    ranked,
    surveyed,
    under,
    value,
)


@pytest.mark.costly_cases
@pytest.mark.parametrize(
    ("file", "indicators", "entities", "periods", "name"),
    [
        ("codes_as_indicators.csv", ["income", "jobs"], 16, 1, "Alder"),
        ("renamed_firm.csv", ["revenue", "profit"], 16, 3, "Zenith"),
        ("blank_name.csv", ["revenue", "profit"], 16, 3, "Cedar"),
        ("apostrophe_codes.csv", ["income", "jobs"], 16, 1, "Alder"),
        ("label_dropped.csv", ["income", "jobs"], 16, 1, "Alder"),
        ("breakdown_as_indicators.csv", ["Well-being"], 16, 1, "Alder"),
        ("overall_column.csv", ["teaching", "research", "outreach"], 16, 1, "Alder"),
        ("late_series.csv", ["air", "water", "waste"], 16, 3, "Alder"),
        ("totals_at_foot.csv", ["people", "homes", "cars"], 12, 1, "Elwick"),
        ("totals_unique_names.csv", ["people", "homes", "cars"], 12, 1, "Elwick"),
        ("sheet_per_indicator.xlsx", ["Safety", "Schools", "Transport"], 16, 2, "Alder"),
        ("vintage_row.csv", ["people", "homes", "births", "shops"], 12, 1, "Alder"),
        ("tab_text.xls", ["income", "jobs"], 16, 1, "Alder"),
        ("korean_cp949.csv", ["소득", "고용"], 12, 1, "가람시"),
        ("japanese_cp932.csv", ["所得", "15\N{FULLWIDTH TILDE}64歳人口"], 12, 1, "青葉町"),
    ],
)
def test_each_kind_of_file_is_read_unaided(tmp_path, file, indicators, entities, periods, name):
    spec, result, said = drafted(CASES / file, tmp_path)
    assert list(spec.indicators) == indicators, said
    assert ranked(result).groupby("period", dropna=False).size().tolist() == [entities] * periods, said
    assert name in ranked(result)["entity_label"].tolist()


def test_a_breakdown_gives_its_whole_and_an_estimate_not_its_error(tmp_path):
    assert value(drafted(CASES / "breakdown_as_indicators.csv", tmp_path / "a")[1], "ALD", "Well-being") == [
        4.5
    ]
    assert value(drafted(CASES / "sheet_per_indicator.xlsx", tmp_path / "b")[1], "Alder", "Safety") == [
        41.9,
        42.9,
    ]


def test_a_breakdown_in_the_header_of_a_plain_table_gives_its_whole(tmp_path):
    lines = (f"{town},{a},{a + 1},{a - 1},{b},{b + 1},{b - 1}" for town, a, b in TABLE.to_numpy())
    (tmp_path / "k.csv").write_text(
        "town,pay,,,jobs,,\n,Total,Men,Women,Total,Men,Women\n" + "\n".join(lines)
    )
    spec, result, _ = drafted(tmp_path / "k.csv", tmp_path)
    assert (list(spec.indicators), value(result, "Avon", "jobs")) == (["pay", "jobs"], [TABLE["jobs"][0]])


def test_namesakes_are_told_apart_and_ranked_together(tmp_path):
    frame = TABLE.assign(town=[*TOWNS[:11], "Avon"], state=["North"] * 6 + ["South"] * 6)
    spec, result, _ = from_frame(frame, tmp_path)
    assert (spec.group, len(ranked(result))) == (None, 12)
    assert value(result, "Avon, South", "jobs") == [TABLE["jobs"][11]]


def test_the_column_that_unranks_the_most_is_named(tmp_path):
    frame = TABLE.assign(parks=[None] * 3 + [*range(9)], jobs=TABLE["jobs"].mask(TABLE.index == 5))
    assert "4 more. The commonest gap is in parks, for 3 of them" in from_frame(frame, tmp_path)[2]


@pytest.mark.slow
def test_each_of_two_tables_in_a_sheet_can_be_chosen_and_may_grow(tmp_path):
    source = shutil.copy(CASES / "stacked_tables.csv", tmp_path / "k.csv")
    with pytest.raises(eigenrank.SpecError, match=r"(?s)2 tables.*--table 1.*wind.*--table 2.*peak_kw"):
        eigenrank.init(source, tmp_path / "spec.yaml")
    specs = [drafted(source, tmp_path / number, table=number)[0] for number in "12"]
    assert [list(each.indicators) for each in specs] == [["wind", "wave", "sun"], ["peak_kw", "energy_mwh"]]
    source.write_text(source.read_text().replace("32.1\n", "32.1\nFarley,40,41,42\n"))
    assert [len(ranked(eigenrank.evaluate(each))) for each in specs] == [6, 5]
    source.write_text(source.read_text().replace("Output", "Yield"))
    with pytest.raises(eigenrank.InputError, match=r"source\.ends_before"):
        eigenrank.evaluate(specs[0])


@pytest.mark.costly_cases
@pytest.mark.parametrize("place", ["corner", "above the first value", "in each name"])
def test_a_sheet_for_each_year_may_name_it_only_in_a_cell(tmp_path, place):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for k, year in enumerate((2021, 2022, 2023)):
        header = {
            "corner": [[year, "income", "jobs"]],
            "above the first value": [[None, year], ["town", "income", "jobs"]],
            "in each name": [["town", f"income {year}", f"jobs {year}"]],
        }[place]
        sheet = book.create_sheet(f"Table {k + 1}")
        for row in [*header, *TABLE.assign(income=TABLE["income"] + k).to_numpy().tolist()]:
            sheet.append(row)
    book.save(tmp_path / "k.xlsx")
    _, result, said = drafted(tmp_path / "k.xlsx", tmp_path)
    assert value(result, "Avon", "income") == [TABLE["income"][0] + k for k in range(3)], said


def test_entities_across_with_indicators_and_years_down_two_unnamed_columns(tmp_path):
    random = np.random.default_rng(4)
    rows = [
        [name if year == 2021 else "", year, *random.uniform(2, 6, 12).round(2)]
        for name in ("air", "soil", "water")
        for year in (2021, 2022)
    ]
    pd.DataFrame(rows).to_csv(tmp_path / "k.csv", index=False, header=["", "", *TOWNS])
    spec, result, said = drafted(tmp_path / "k.csv", tmp_path)
    assert (list(spec.indicators), len(ranked(result))) == (["air", "soil", "water"], 24), said


def square(folder):
    """Marks of four names under six others, in which nothing shows which are ranked."""
    marks = pd.DataFrame(np.random.default_rng(5).integers(40, 90, (4, 6)), [*"wxyz"], TOWNS[:6])
    marks.to_csv(folder / "k.csv", index_label="name")
    return folder / "k.csv"


@pytest.mark.slow
def test_two_close_readings_are_shown_with_the_option_that_chooses_each(tmp_path):
    with pytest.raises(eigenrank.SpecError) as caught:
        eigenrank.init(square(tmp_path), tmp_path / "spec.yaml")
    options = dict(re.findall(r"^  --(\w+) (\w+):", str(caught.value), re.MULTILINE))
    counts = {
        name: len(ranked(drafted(tmp_path / "k.csv", tmp_path / name, **{name: given})[1]))
        for name, given in options.items()
    }
    assert counts == {"entity": 4, "across": 6}


@pytest.mark.slow
def test_a_terminal_is_asked_which_reading_is_right(tmp_path):
    program, *arguments = command(
        "init", square(tmp_path), "--out", tmp_path / "spec.yaml", "--rest", "positive"
    )
    terminal = pexpect.spawn(program, arguments, encoding="utf-8", timeout=240)
    terminal.expect(r"(\d)  the 6 in the header")
    terminal.sendline(terminal.match[1])
    terminal.expect(pexpect.EOF)
    assert list(load_spec(tmp_path / "spec.yaml").indicators) == [*"wxyz"]


def test_init_writes_the_encoding_and_a_wrong_one_is_named(tmp_path):
    spec = drafted(CASES / "korean_cp949.csv", tmp_path)[0]
    assert spec.source.encoding == "cp949"
    with pytest.raises(eigenrank.InputError, match=r"source\.encoding; it may be CP949"):
        eigenrank.evaluate(
            spec.model_copy(update={"source": spec.source.model_copy(update={"encoding": "utf-8"})})
        )


def test_excels_day_numbers_are_dates_or_a_question(project):
    readings = plant(240).reset_index(drop=True).select_dtypes("number")
    readings.insert(0, "time", 45_292 + np.arange(240) / 24)
    readings.assign(EVENT=False, **{"class": 0}).to_csv(project.folder / "k.csv", index=False)
    project.init(project.folder / "k.csv", "--kind", "monitor")
    spec = project.spec.read_text()
    assert "from: 2024-01-01" in spec.replace("'", "").replace('"', "")
    assert "labels: EVENT" in spec
    assert "variables: [a, b, c, d, e]" in spec
    project.run("monitor", "--direct")
    project.spec.write_text(re.sub("time_numbers.*", "", spec))
    assert "time_numbers: excel_days" in project.run("monitor", "--direct", succeeds=False)


def test_the_series_of_a_long_table_are_never_averaged(project):
    wide = plant(120).reset_index(drop=True).select_dtypes("number")
    wide.insert(0, "month", pd.period_range("2010-01", periods=120, freq="M").astype(str))
    rows = wide.melt("month", var_name="series")
    with pytest.raises(eigenrank.InputError, match=r"long: \{indicator: series, value: value\}"):
        eigenrank.find_factors(rows, {"time": "month"})
    long = eigenrank.find_factors(rows, {"time": "month", "long": {"indicator": "series", "value": "value"}})
    plain = eigenrank.find_factors(wide, {"time": "month"})
    assert long.factors["value"].tolist() == pytest.approx(plain.factors["value"].tolist())
    rows.to_csv(project.folder / "k.csv", index=False)
    assert "long: {indicator: series, value: value}" in project.init(
        project.folder / "k.csv", "--kind", "factors"
    )
    project.run("factors", "--direct")


def test_commas_in_a_title_and_in_decimals_do_not_hide_the_semicolons(tmp_path):
    body = TABLE.assign(parks=TABLE["jobs"][::-1].to_numpy()).to_csv(sep=";", decimal=",", index=False)
    (tmp_path / "k.csv").write_text(f"Income, jobs, parks: towns;;;\n{body}")
    assert value(drafted(tmp_path / "k.csv", tmp_path)[1], "Avon", "jobs") == [TABLE["jobs"][0]]


def test_a_pivot_tables_unnamed_totals_belong_to_no_period(tmp_path):
    lines = (f"{town},{a},{b},{a + 1},{b + 1},{2 * a + 1},{b}" for town, a, b in TABLE.to_numpy())
    (tmp_path / "k.csv").write_text(",2024T1,,2024T2 p),,,\n,pay,jobs,pay,jobs,pay,jobs\n" + "\n".join(lines))
    assert value(drafted(tmp_path / "k.csv", tmp_path)[1], "Avon", "pay") == [
        TABLE["income"][0],
        TABLE["income"][0] + 1,
    ]


@pytest.mark.parametrize("written", [("2022", "2023*"), ("111年", "112年"), ("令和4年", "令和5年")])
def test_years_with_a_mark_or_of_an_era_are_periods(tmp_path, written):
    _, result, _ = from_frame(pd.concat(TABLE.assign(when=each) for each in written), tmp_path)
    assert sorted(set(result.ranking["period"])) == ["2022", "2023"]


def test_directions_in_the_header_are_followed(tmp_path):
    (tmp_path / "k.csv").write_text(
        "地区,收入,能耗\n,正向,负向\n" + TABLE.to_csv(header=False, index=False), "utf-8"
    )
    spec = drafted(tmp_path / "k.csv", tmp_path)[0]
    assert [(each.direction, each.unit) for each in spec.indicators.values()] == [
        ("positive", None),
        ("negative", None),
    ]


def test_remarks_on_one_sheet_do_not_cut_it_off_from_the_others(tmp_path):
    with pd.ExcelWriter(tmp_path / "k.xlsx") as book:
        TABLE.assign(remarks="checked").to_excel(book, sheet_name="2022", index=False)
        TABLE.to_excel(book, sheet_name="2023", index=False)
    assert len(ranked(drafted(tmp_path / "k.xlsx", tmp_path)[1])) == 24


@pytest.mark.parametrize(
    ("header", "indicators"),
    [
        (["town,Median,Jobs per", ",income,household"], ["Median income", "Jobs per household"]),
        (["town,Median,Open", ",income,jobs", ",($),(%)"], ["Median income", "Open jobs"]),
        (["town,Income,Jobs", "TOWN,MED21,P21_EMP"], ["Income", "Jobs"]),
        ([",Measures,Measures", "town,income,jobs"], ["income", "jobs"]),
        (["town,Session 2023,Session 2024", ",pay,pay"], ["pay"]),
        (["town,pay (FY0),pay (FY-1)"], ["pay (FY0)"]),
        (["town,pay,pay 95% CI - Low"], ["pay"]),
        (["town,Sample size,pay"], ["pay"]),
    ],
)
def test_a_header_gives_each_indicator_its_whole_name_and_no_more(tmp_path, header, indicators):
    assert list(surveyed(tmp_path, under(*header)).indicators) == indicators


def test_an_axis_caption_is_no_part_of_a_name(tmp_path):
    lines = (f"{town},pay,{a},{a + 1}\n{town},jobs,{b},{b + 1}" for town, a, b in TABLE.to_numpy())
    text = ",,Order Date,Order Date\ntown,,2023,2024\n" + "\n".join(lines)
    assert list(surveyed(tmp_path, text).indicators) == ["pay", "jobs"]


def test_a_breakdown_of_one_heading_does_not_drop_the_others(tmp_path):
    lines = (f"{town},{a},{a + 9},{a + 1},{b},{b + 1}" for town, a, b in TABLE.to_numpy())
    text = "town,area,pay,,jobs,\n,km,Total,Men,Open,Filled\n" + "\n".join(lines)
    assert len(surveyed(tmp_path, text).indicators) == 5


@pytest.mark.parametrize(
    "foot",
    [
        "Subtotal,Sum,,500000,48\n,Count,12,,\n",
        "全市平均,,,41000,4.1\n",
        "\nLatest update:\n20241217 08:00\n\nSource:\nThe office\n",
    ],
)
def test_a_reports_foot_has_no_entities(tmp_path, foot):
    frame = TABLE.assign(area=["East", "West"] * 6, kind="town")[["area", "kind", "town", "income", "jobs"]]
    frame = frame.assign(kind="") if "全" in foot else frame
    (tmp_path / "k.csv").write_text(frame.to_csv(index=False) + foot, "utf-8")
    assert sorted(drafted(tmp_path / "k.csv", tmp_path)[1].ranking["entity"]) == TOWNS


def test_a_long_table_keeps_its_whole_its_lowest_level_and_its_school_years(tmp_path):
    levels = TABLE.assign(geographic_level=["National", "Regional", *["Local authority"] * 10])
    parts = (
        levels.assign(time_period=year, sex=f"Sex: {sex}")
        for year in (202223, 202324)
        for sex in ("Total", "Male", "Female")
    )
    result = from_frame(pd.concat(parts), tmp_path)[1]
    assert ranked(result).groupby("period").size().to_dict() == {"2023": 10, "2024": 10}


def test_sheets_called_t1_and_t2_are_tables_and_not_quarters(tmp_path):
    with pd.ExcelWriter(tmp_path / "k.xlsx") as book:
        for tab, name in (("T1", "income"), ("T2", "jobs")):
            years = pd.DataFrame({"town": TOWNS, 2022: TABLE[name], 2023: TABLE[name] + 1})
            years.to_excel(book, sheet_name=tab, index=False, startrow=2)
            pd.DataFrame([[f"Title: {name}"]]).to_excel(book, sheet_name=tab, index=False, header=False)
    assert list(survey(source_at(tmp_path / "k.xlsx", None, {}), Hints()).indicators) == ["income", "jobs"]


def test_a_table_can_be_chosen_by_an_integer(tmp_path):
    draft = eigenrank.init(CASES / "stacked_tables.csv", tmp_path / "spec.yaml", table=2, rest="positive")
    assert list(load_spec(draft.path).indicators) == ["peak_kw", "energy_mwh"]


def test_buddhist_years_in_the_header_are_periods(tmp_path):
    lines = (f"{town},pay,{a},{a + 1}\n{town},jobs,{b},{b + 1}" for town, a, b in TABLE.to_numpy())
    found = surveyed(tmp_path, "town,series,2565,2566\n" + "\n".join(lines))
    assert found.values.loc[("Avon", "2023"), "pay"] == TABLE["income"][0] + 1


def test_one_column_of_dates_shows_the_order_of_another_and_estimates_bound_a_score(tmp_path):
    rows = TABLE.melt("town", var_name="measure", value_name="Score")
    others = {"Lower Estimate": rows["Score"] - 1, "Higher Estimate": rows["Score"] + 2}
    dates = {"Start Date": "07/01/2020", "End Date": "06/30/2023"}
    found = surveyed(tmp_path, rows.assign(**others, **dates))
    assert (found.source.date_order, list(found.indicators)) == ("mdy", ["income", "jobs"])


def test_a_year_for_each_indicator_is_no_period(tmp_path):
    frame = pd.DataFrame([TABLE["income"], TABLE["jobs"], RATES["pay"][:12]]).set_axis(TOWNS, axis="columns")
    frame.insert(0, "Jahre", [2023, 2021, 2023])
    found = surveyed(tmp_path, frame.to_csv())
    assert (found.settings.get("period"), found.values.shape) == (None, (12, 3))


def test_a_dated_footer_is_no_entity(tmp_path):
    text = TABLE.assign(**RATES.add_prefix("x")[:12], z=range(30, 42)).to_csv(index=False)
    found = surveyed(tmp_path, text + '"Jan 7, 2025",,1,,,9:14:02 AM\n')
    assert list(found.values.index.unique(0)) == TOWNS


def test_a_row_that_numbers_the_columns_and_a_line_of_dashes_are_no_entities(tmp_path):
    rows = TABLE.assign(pay=RATES["pay"][:12]).to_csv(header=False, index=False)
    spec, result, _ = from_text(f"town,income,jobs,pay\nA,1,2,3\n{'-' * 40}\n{rows}", tmp_path)
    assert (list(spec.indicators), sorted(result.ranking["entity"])) == (["income", "jobs", "pay"], TOWNS)


@pytest.mark.parametrize("written", ["Qtr {}", "Quarter {}", "T{}", "{}T"])
def test_quarters_in_other_words_are_periods_and_not_groups(tmp_path, written):
    frame = pd.concat(TABLE.assign(year=2024, part=written.format(k)) for k in (3, 4))
    assert set(from_frame(frame, tmp_path)[1].ranking["period"]) == {"2024-Q3", "2024-Q4"}


@pytest.mark.parametrize("kind", ["orders", "responses", "numbered"])
def test_single_events_are_not_ranked_unasked(tmp_path, kind):
    random, n = np.random.default_rng(3), 200
    days = pd.Timestamp("2024-03-01") + pd.to_timedelta(random.integers(90, size=n), "D")
    others = {
        "orders": {"item": [f"M{k:03}" for k in random.integers(60, size=n)], "date": days},
        "responses": {
            "ref": [f"R{k:04X}" for k in range(n)],
            "date": days.map(lambda day: day.replace(month=3)),
        },
        "numbered": {"respid": range(1, n + 1)},
    }
    scores = {"care": random.uniform(1, 5, n), "speed": random.uniform(1, 5, n)}
    with pytest.raises(ChoiceNeededError, match="a row for each transaction") as asked:
        surveyed(tmp_path, pd.DataFrame(others[kind] | {"town": random.choice(TOWNS, n)} | scores))
    assert asked.value.choices[0].options == {"entity": "town"}


def test_a_note_on_two_lines_is_no_open_quote(tmp_path):
    text = TABLE.to_csv(index=False) + '\n"Note: jobs are per household,\non average."\n'
    assert sorted(from_text(text, tmp_path)[1].ranking["entity"]) == TOWNS


@pytest.mark.parametrize("names", [TOWNS, [*"ABCDEFGHIJKL"]])
def test_a_first_entity_whose_ratings_count_up_is_no_part_of_the_header(tmp_path, names):
    ratings = np.random.default_rng(6).integers(1, 6, (12, 3))
    ratings[0] = [3, 4, 5]
    frame = pd.DataFrame(ratings, pd.Index(names, name="town"), ["care", "speed", "value for money"])
    assert surveyed(tmp_path, frame.to_csv()).values.index.get_level_values(0).tolist() == names
