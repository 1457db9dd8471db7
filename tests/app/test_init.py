import os
import subprocess

import pytest

from eigenrank.tasks import load_spec

from helpers import command, plant, quarters, states, suppliers


@pytest.mark.slow
def test_from_a_spreadsheet_to_a_report_is_two_commands(project):
    states().to_excel(project.folder / "states.xlsx", index=False, startrow=2)
    project.init(project.folder / "states.xlsx", "--positive", "median_income,Police", "--rest", "negative")
    spec = load_spec(project.spec)
    assert (spec.entity.id, spec.period.column, len(spec.indicators)) == ("state", "year", 12)
    assert "police: positive  # 55.5 to" in project.spec.read_text("utf-8")
    project.evaluate("--period", "2010")
    assert "New Hampshire ranks first" in (project.folder / "reports" / "spec" / "report.html").read_text(
        "utf-8"
    )


def test_a_direction_that_goes_against_the_others_is_pointed_out_and_the_formula_named(project):
    project.load(suppliers())
    output = project.init(project.source, "--negative", "c", "--rest", "positive")
    assert [line[0] for line in output.splitlines() if "goes against" in line] == ["c"]
    assert "trade_off: true" in project.spec.read_text()
    assert "\npca: {formula: distinct}" in project.spec.read_text()


def test_directions_that_were_not_given_are_left_to_be_filled_in(project):
    project.load(quarters("2024-03-31", "2024-06-30").assign(row_id=range(80)))
    assert "Give a direction to b, c, d" in project.init(project.source, "--positive", "a")
    assert "period: {column: quarter, frequency: quarter}" in project.spec.read_text()
    assert "Give one to b, c, d" in project.evaluate(succeeds=False)
    assert "exists already" in project.init(project.source)


def test_any_header_survives_as_a_key_and_chinese_ones_choose_the_language(project):
    headers = {"a": 'cost: "net" #1', "b": "准时率（%）", "c": "2024", "d": "null"}
    suppliers().rename(columns=headers).to_csv(project.folder / "k.csv", index=False)
    project.init(project.folder / "k.csv", "--rest", "positive")
    spec = load_spec(project.spec)
    assert (list(spec.indicators), spec.language) == (list(headers.values()), "zh")


def test_in_a_terminal_it_asks(project):
    pty = pytest.importorskip("pty")
    project.load(suppliers())
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"-\nt\n100\nthe standard\ni\n105\n95\ns\n")
    subprocess.run(
        command("init", project.source, "--out", project.spec), stdin=terminal, check=True, timeout=240
    )
    os.close(keyboard), os.close(terminal)
    a, b, c = load_spec(project.spec).indicators.values()
    assert (a.direction, b.target, b.basis, c.interval) == ("negative", 100, "the standard", (95, 105))


def test_percentages_stay_as_shown_and_an_id_gets_its_label(project):
    (project.folder / "k.csv").write_text(
        "code,name,land,rate\n,,,%\nA,Acme,DE,95%\nB,Borg,DE,80%\nC,Cox,FR,7%\n"
    )
    project.spec = project.folder / "my kpis.yaml"
    assert f"evaluate '{project.spec}'" in project.init(project.folder / "k.csv", "--rest", "positive")
    project.evaluate()
    sql = "SELECT entity_label || value FROM ranking JOIN inputs USING (entity) ORDER BY rank"
    assert project.values(sql) == ["Acme95.0", "Borg80.0", "Cox7.0"]


@pytest.mark.costly_cases
@pytest.mark.parametrize("kind", ["monitor", "factors"])
def test_a_time_series_gets_a_spec_that_runs(project, kind):
    plant(400).assign(state="ON", fault=0).to_csv(project.folder / "k.csv")
    output = project.init(project.folder / "k.csv", "--kind", kind)
    assert f"variables: [a, b, c, d, e{', state' * (kind == 'monitor')}]" in output
    assert ('Left out: column "state" is text' in output) == (kind == "factors")
    assert "report.html" in project.run(kind, "--direct")


def test_numbers_that_could_be_years_are_neither_the_period_nor_lost(project):
    frame = quarters(2023, 2024).rename(columns={"quarter": "edition"})
    project.load(
        frame.assign(
            price=1_950 + frame["a"].round(),
            hits=1_400 + frame["b"].round(),
            year_founded=1990 + frame.index % 40,
        )
    )
    project.init(project.source, "--rest", "positive")
    spec = load_spec(project.spec)
    assert (spec.period.column, list(spec.indicators)) == ("edition", [*"abcd", "hits"])
    assert 'Left out: column "price"' in project.spec.read_text()


@pytest.mark.parametrize(
    ("names", "options"),
    [(["Al", "Mg", "Ca", "Na"], []), (["Japan", "China", "India", "Peru"], ["--entity", "supplier"])],
)
def test_indicators_that_are_called_like_countries_are_not_taken_for_the_entities(project, names, options):
    project.load(suppliers().set_axis(["supplier", *names], axis="columns"))
    project.init(project.source, "--rest", "positive", *options)
    assert list(load_spec(project.spec).indicators) == names


def test_a_pivot_tables_grand_total_does_not_hide_its_periods(project):
    frame = quarters("2024Q1", "2024Q2")[["quarter", "supplier", *"abcd"]]
    frame.loc[len(frame)] = ["Grand Total", None, *frame[list("abcd")].sum()]
    frame.to_csv(project.folder / "pivot.csv", index=False)
    project.init(project.folder / "pivot.csv", "--rest", "positive")
    spec = load_spec(project.spec)
    assert (spec.entity.id, spec.period.column, spec.aggregate) == ("supplier", "quarter", None)


def test_a_long_tables_absent_rows_are_gaps_and_its_numeric_id_no_indicator(project):
    rows = suppliers().assign(ccn=range(7_000, 7_040)).melt(["ccn", "supplier"], None, "measure", "score")
    project.load(rows[:-25])
    assert "for their gaps: 25 more" in project.init(project.source, "--rest", "positive")
    assert list(load_spec(project.spec).indicators) == list("abcd")
    assert [line.strip()[0] for line in project.spec.read_text().splitlines() if "25 empty" in line] == ["d"]


def test_a_year_that_is_named_with_an_aggregate_is_not_split_into_months(project):
    frame = quarters(*range(1, 13)).rename(columns={"quarter": "month"}).assign(year=2023)
    project.load(frame)
    project.init(project.source, "--period", "year", "--aggregate", "sum", "--rest", "positive")
    assert load_spec(project.spec).period.frequency == "year"
