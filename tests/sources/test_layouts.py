"""One table, laid out in many ways: `init` finds each layout, and a run reads the same values from it."""

import re

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

import eigenrank
from eigenrank.cli import main
from eigenrank.tasks import ingest, load_spec, validate

TOWNS = ["Avon", "Brook", "Cliff", "Dale", "Eden", "Ford", "Glen"]
YEARS = [2021, 2022, 2023]
_RANDOM = np.random.default_rng(0)
TIDY = pd.DataFrame([(town, year) for year in YEARS for town in TOWNS], columns=["town", "year"]).assign(
    income=_RANDOM.integers(30_000, 60_000, 21), jobs=_RANDOM.uniform(2, 6, 21).round(2)
)
LONG = TIDY.melt(["town", "year"], var_name="what")
BY_YEAR = {year: rows.drop(columns="year") for year, rows in TIDY.groupby("year")}
BY_INDICATOR = {name: TIDY.pivot(index="town", columns="year", values=name) for name in ("income", "jobs")}
BY_TOWN = {town: rows.drop(columns="town") for town, rows in TIDY.groupby("town")}


def pivot(index, columns):
    return LONG.pivot(index=index, columns=columns, values="value")


def csv(frame, **options):
    return {"k.csv": frame.to_csv(**options)}


def flat(frame):
    """With all of its header's rows and its row names in place, as a person would type it."""
    return frame.reset_index().to_csv(index=False)


def sections(tables):
    header = next(iter(tables.values())).to_csv().splitlines()[0]
    return header + "\n" + "".join(f"{name}\n{each.to_csv(header=False)}" for name, each in tables.items())


def eurostat():
    rows = pivot(["what", "town"], "year")
    lines = (
        f"A,{what},{town}\t" + "\t".join(f"{x:g} p" for x in row) for (what, town), row in rows.iterrows()
    )
    return "freq,indic,geo\\TIME_PERIOD\t2021 \t2022 \t2023 \n" + "\n".join(lines)


LAYOUTS = {
    "long": csv(LONG, index=False),
    "long, with row numbers and flags": csv(LONG.assign(unit=LONG["what"].str[0], flag=["", "p", ""] * 14)),
    "years across": csv(pivot(["town", "what"], "year")),
    "years across, with codes, a mean and an empty year": csv(
        pivot(["what", "town"], "year")
        .rename(columns="{0} [YR{0}]".format)
        .assign(Mean=1.5, **{"2024": ".."})
    ),
    "entities across": csv(pivot(["year", "what"], "town")),
    "indicators over years": {"k.csv": flat(pivot("town", ["what", "year"]))},
    "years over indicators": {"k.csv": flat(pivot("town", ["year", "what"]).sort_index(axis="columns"))},
    "years over indicators, merged": {"k.xlsx": {"data": pivot("town", ["year", "what"]).sort_index(axis=1)}},
    "entities over years": {"k.csv": flat(pivot("what", ["town", "year"]).sort_index(axis="columns"))},
    "indicator and year in one name": csv(
        pivot("town", ["what", "year"]).pipe(
            lambda each: each.set_axis([f"{a}_{b}" for a, b in each], axis=1)
        )
    ),
    "a sheet for each year": {"k.xlsx": {f"FY{year} data": each for year, each in BY_YEAR.items()}},
    "a sheet for each indicator": {"k.xlsx": BY_INDICATOR},
    "a sheet for each entity": {"k.xlsx": BY_TOWN},
    "a sheet for each dimension": {
        "k.xlsx": {"A": TIDY.drop(columns="jobs"), "B": TIDY.drop(columns="income")}
    },
    "a file for each year": {f"kpis_{year}.csv": each.to_csv(index=False) for year, each in BY_YEAR.items()},
    "a file for each indicator": {f"{name}.csv": each.to_csv() for name, each in BY_INDICATOR.items()},
    "a file of values for each indicator": {
        f"{name}.csv": rows.drop(columns="what").to_csv(index=False) for name, rows in LONG.groupby("what")
    },
    "the indicator in a title": {
        f"export ({k}).csv": f"Database: towns\nIndicator: {name}\n{each.to_csv()}Source: the office"
        for k, (name, each) in enumerate(BY_INDICATOR.items())
    },
    "the year in a title": {
        f"{k}.csv": f"Review of {year}\n\n{each.to_csv(index=False)}"
        for k, (year, each) in enumerate(BY_YEAR.items())
    },
    "a section for each indicator": {"k.csv": sections(BY_INDICATOR)},
    "a section for each year": {
        "k.csv": sections({y: each.set_index("town") for y, each in BY_YEAR.items()})
    },
    "a block for each year": {
        "k.csv": "\n".join(f"Year {year}\n{each.to_csv(index=False)}" for year, each in BY_YEAR.items())
    },
    "names only where they change": csv(
        TIDY.sort_values("town").assign(town=lambda rows: rows["town"].mask(rows["town"].duplicated())),
        index=False,
    ),
    "packed keys and flags": {"k.tsv": eurostat()},
    "a spacer and a footnote column": csv(
        TIDY.assign(x="", y=["a", "", ""] * 7)[["town", "year", "income", "x", "jobs", "y"]],
        index=False,
        header=["town", "year", "income", "", "jobs", ""],
    ),
}


def save(folder, files):
    """The file, or the folder of several."""
    folder.mkdir(exist_ok=True)
    for name, contents in files.items():
        if isinstance(contents, str):
            (folder / name).write_text(contents, "utf-8")
            continue
        with pd.ExcelWriter(folder / name) as book:
            for sheet, frame in contents.items():
                frame.to_excel(book, sheet_name=sheet, index=frame.index.name is not None)
    return folder / name if len(files) == 1 else folder


def init(source, *options, succeeds=True):
    spec = source.parent / "spec.yaml"
    arguments = ["init", str(source), "--out", str(spec), "--rest", "positive", *options]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert (result.exit_code == 0) == succeeds == spec.exists(), result.output
    return spec, result.output


def values(spec, frame=None):
    """A row for each period and entity, as in TIDY."""
    spec = load_spec(spec)
    source = ingest(spec, frame=frame)
    panels = [validate(source, period, spec) for period in source.periods]
    return [
        [entity, panel.period, *row]
        for panel in panels
        for entity, row in zip(
            panel.entities["entity"], panel.values.sort_index(axis=1).to_numpy(), strict=True
        )
    ]


EXPECTED = TIDY.astype({"year": str}).to_numpy().tolist()


@pytest.mark.costly_cases
@pytest.mark.parametrize("layout", LAYOUTS)
def test_init_finds_the_layout(tmp_path, layout):
    spec, output = init(save(tmp_path / "data", LAYOUTS[layout]))
    assert values(spec) == EXPECTED, output


@pytest.mark.parametrize(
    ("frame", "layout"),
    [
        (pivot(["town", "what"], "year"), {"header": "period", "indicator": "what"}),
        (pivot(["year", "what"], "town"), {"header": "entity", "indicator": "what"}),
        (pivot("town", ["what", "year"]), {"header": ["indicator", "period"]}),
    ],
)
def test_a_frame_may_be_a_cross_table(frame, layout):
    spec = {"entity": "town", "period": "year", "indicators": {"income": "positive", "jobs": "positive"}}
    assert values(spec | {"layout": layout}, frame) == EXPECTED


def test_a_databases_table_may_be_a_cross_table(tmp_path):
    with duckdb.connect(tmp_path / "erp.duckdb") as connection:
        connection.from_df(pivot(["town", "what"], "year").rename(columns=str).reset_index()).create("kpis")
    assert values(init(tmp_path / "erp.duckdb")[0]) == EXPECTED


@pytest.mark.costly_cases
@pytest.mark.parametrize("across", [False, True])
def test_a_year_and_a_quarter_make_one_period(tmp_path, across):
    frame = pd.concat(
        [TIDY.assign(quarter="Q1" if across else 1), TIDY.assign(quarter="Q2" if across else 2)]
    )
    wide = frame.pivot(index="town", columns=["year", "quarter"], values="jobs").sort_index(axis="columns")
    spec, _ = init(save(tmp_path, {"jobs.csv": flat(wide) if across else frame.to_csv(index=False)}))
    assert [row[1] for row in values(spec)[::7]] == [f"{year}-Q{k}" for year in YEARS for k in (1, 2)]


def test_each_indicator_of_a_cross_table_has_its_own_units(tmp_path):
    text = "KPI,Avon,Brook,Cliff\non time,95%,80%,75%\ncost,$12,$14.5,$9\nscore,1,2,3\n"
    assert values(init(save(tmp_path, {"k.csv": text}))[0])[1] == ["Brook", "", 14.5, 80, 2]


def test_a_new_sheet_is_a_new_period_and_a_sheet_of_notes_is_none(tmp_path):
    sheets = {"Notes": pd.DataFrame({"about": ["towns"]}), "2021": BY_YEAR[2021], "2022": BY_YEAR[2022]}
    spec, output = init(save(tmp_path, {"k.xlsx": sheets}))
    assert "Left out: sheet Notes has no numbers" in output
    save(tmp_path, {"k.xlsx": sheets | {"2023": BY_YEAR[2023]}})
    assert values(spec) == EXPECTED


def test_a_column_whose_header_is_no_period_does_not_vanish_unmentioned(tmp_path):
    spec, _ = init(save(tmp_path, LAYOUTS["years across"]))
    save(tmp_path, {"k.csv": LAYOUTS["years across"]["k.csv"].replace("2023", "2O23", 1)})
    assert "2O23" in ingest(load_spec(spec)).findings.query("code == 'ignored_columns'")["message"].item()


@pytest.mark.parametrize(
    ("files", "phrase"),
    [
        (
            {"kpis_2021.csv": "town,jobs\nA,1\n", "kpis_final.csv": "town,jobs\nA,1\n"},
            'kpis_final", names no period',
        ),
        ({"2021.csv": "town,jobs\nA,1\n", "2022.csv": "city,jobs\nA,1\n"}, '2022.csv has no column "town"'),
        (
            {"2021.csv": "town,jobs\nA,1\n", "2022.csv": "town,jobs\nA,1\n,2\nC,3\n"},
            r"(?s)2022.csv: 1 row.*row 3",
        ),
    ],
)
def test_a_file_that_does_not_fit_the_layout_is_named(tmp_path, files, phrase):
    spec = {
        "entity": "town",
        "period": "year",
        "layout": {"file": "period"},
        "indicators": {"jobs": "positive"},
    }
    with pytest.raises(eigenrank.InputError, match=phrase):
        values(spec | {"source": {"file": save(tmp_path, files)}})


def test_units_and_dimensions_in_the_header_reach_the_spec(tmp_path):
    body = BY_YEAR[2021].assign(z=range(7)).to_csv(header=False, index=False)
    header = "town,Economy,,Life\n,income,jobs,parks\n,(dollars),(%),(count)\n"
    spec, _ = init(save(tmp_path, {"k.csv": header + body}))
    assert [each.unit for each in load_spec(spec).indicators.values()] == ["dollars", "%", "count"]
    assert "# dimensions: {Economy: [income, jobs], Life: [parks]}" in spec.read_text()


def test_repeated_names_are_told_apart(tmp_path):
    body = BY_YEAR[2021].to_csv(header=False, index=False)
    for folder, header, names in [
        ("one", "town,score,score\n", ["score (column B)", "score (column C)"]),
        ("two", "town,Health,Safety\n,score,score\n", ["Health", "Safety"]),
    ]:
        spec, _ = init(save(tmp_path / folder, {"k.csv": header + body}))
        assert list(load_spec(spec).indicators) == names
        assert values(spec)[0][2:] == EXPECTED[0][2:]


@pytest.mark.parametrize("header", ["", ",income,jobs\n"])
def test_columns_without_names_are_called_by_their_letters(tmp_path, header):
    spec, _ = init(save(tmp_path, {"k.csv": header + BY_YEAR[2021].to_csv(header=False, index=False)}))
    assert load_spec(spec).entity.id == "column A"
    assert [row[0] for row in values(spec)] == TOWNS


def test_headings_within_the_table_are_no_entities(tmp_path):
    rows = BY_YEAR[2021].set_index("town")
    spec, output = init(save(tmp_path, {"k.csv": sections({"North": rows[:3], "South": rows[3:]})}))
    assert [row[0] for row in values(spec)] == TOWNS
    assert '"North"' in output


def test_init_names_every_column_that_it_leaves_out(tmp_path):
    frame = TIDY.assign(
        **{
            "Price index": TIDY["jobs"] * 20,
            "No. of schools": 3 + TIDY.index % 4,
            "Rank": TIDY.index % 7 + 1,
        },
        founded=1950 + TIDY.index % 7,
        zip_code=10_000 + TIDY.index % 7,
        exported="2024-03-25 11:00:00",
    )
    frame.iloc[::-1].iloc[[*range(1, 21), 0]].to_parquet(tmp_path / "k.parquet")
    spec, output = init(tmp_path / "k.parquet")
    assert list(load_spec(spec).indicators) == ["income", "jobs", "Price index", "No. of schools"]
    for name in ("Rank", "founded", "zip_code", "exported", "__index_level_0__"):
        assert f'Left out: column "{name}"' in output


def test_with_transactions_init_asks_what_is_ranked(tmp_path):
    rng = np.random.default_rng(0)
    orders = pd.DataFrame(
        {"order_id": range(500), "town": rng.choice(TOWNS, 500), "item": rng.choice([*"wxyz"], 500)}
    )
    orders["day"] = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(180, size=500), "D")
    source = save(tmp_path, csv(orders.assign(delay=rng.integers(9, size=500)), index=False))
    assert re.findall(r"--entity (\w+)", init(source, succeeds=False)[1]) == ["town", "item", "order_id"]
    spec = load_spec(init(source, "--entity", "town", "--frequency", "quarter")[0])
    assert (spec.aggregate, list(spec.indicators), len(values(spec))) == ("mean", ["delay"], 14)


def test_measurements_are_never_the_entity(tmp_path):
    source = save(tmp_path, csv(TIDY[["income", "jobs"]], index=False))
    assert "--entity" in init(source, succeeds=False)[1]


def test_init_writes_no_spec_that_evaluate_would_refuse(tmp_path):
    frame = TIDY.astype({"jobs": object})
    frame.loc[3, "jobs"] = "see note"
    assert "see note" in init(save(tmp_path / "one", csv(frame[:7], index=False)), succeeds=False)[1]
    spec, output = init(save(tmp_path / "all", csv(frame, index=False)))
    assert "see note" in output
    assert values(spec) == EXPECTED[7:]
    assert ingest(load_spec(spec)).findings["code"].tolist() == ["skipped_periods"]


def test_a_stray_cell_far_from_the_table_is_not_read(tmp_path):
    book = openpyxl.load_workbook(save(tmp_path, {"k.xlsx": {"data": TIDY}}))
    book.create_sheet("scratch")["XFD1048576"] = book["data"]["ZZ20000"] = " "
    book.save(tmp_path / "k.xlsx")
    assert values(init(tmp_path / "k.xlsx")[0]) == EXPECTED
    book["data"]["XFD9000"] = "x"
    book.save(tmp_path / "k.xlsx")
    with pytest.raises(eigenrank.InputError, match="past the limit"):
        values(tmp_path / "spec.yaml")


@pytest.mark.costly_cases
@pytest.mark.parametrize("form", ["%d/%m/%Y", "%d %b %Y", "%b %d, %Y"])
def test_dates_in_any_form_show_their_frequency(tmp_path, form):
    frame = TIDY.assign(year=pd.to_datetime(TIDY["year"].astype(str) + "-01-02").dt.strftime(form))
    source, options = save(tmp_path, csv(frame, index=False)), ["--source", "date_order=dmy"] * ("/" in form)
    if options:
        assert "--source KEY=VALUE" in init(source, succeeds=False)[1]
    assert values(init(source, *options)[0]) == EXPECTED


def test_an_indicator_spelt_in_two_ways_is_one(tmp_path):
    text = LAYOUTS["years across"]["k.csv"].replace("Dale,income", "Dale,Income")
    assert values(init(save(tmp_path, {"k.csv": text}))[0]) == EXPECTED


@pytest.mark.costly_cases
@pytest.mark.parametrize(
    ("files", "periods"),
    [
        ({"k.csv": "KPIs 2024\ntown,Jan,Feb\nA,1,2\nB,3,5\nC,4,1\n"}, ["2024-01", "2024-02"]),
        ({"k.csv": "town,FY22,FY23\nA,1,2\nB,3,5\nC,4,1\n"}, ["2022", "2023"]),
        ({"k.csv": "town,Q1,Q2\nA,1,2\nB,3,5\nC,4,1\n"}, [""]),
        ({"k 2024.xlsx": {"Q1": BY_YEAR[2021], "Q2": BY_YEAR[2022]}}, ["2024-Q1", "2024-Q2"]),
        ({"k.xlsx": {"Jan 24": BY_YEAR[2021], "Feb 24": BY_YEAR[2022]}}, ["2024-01", "2024-02"]),
    ],
)
def test_a_part_of_a_year_finds_its_year(tmp_path, files, periods):
    assert list(ingest(load_spec(init(save(tmp_path, files))[0])).periods) == periods


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("year,revenue,cost,staff\n2021,50,40,30\n2022,55,42,31\n2023,58,47,35\n", "--across entity"),
        ("town,jobs,,town,jobs\nA,1,,D,4\nB,2,,E,7\nC,5,,F,6\n", "side by side"),
    ],
)
def test_what_could_be_read_in_two_ways_is_a_question(tmp_path, text, phrase):
    assert phrase in init(save(tmp_path, {"k.csv": text}), succeeds=False)[1]


def test_numbered_stores_are_entities_and_a_total_is_no_indicator(tmp_path):
    frame = BY_YEAR[2021].drop(columns="town").assign(store=range(2001, 2008)).eval("Total = income + jobs")
    spec = load_spec(init(save(tmp_path, csv(frame, index=False)))[0])
    assert (spec.entity.id, spec.period, list(spec.indicators)) == ("store", None, ["income", "jobs"])
