import subprocess
import sys

import pandas as pd
import pytest

import eigenrank

from helpers import ROOT, evaluate, findings, suppliers

TIGHT = {"a": {"direction": "positive", "range": [0, 150]}}
UNIQUE = {"type": "expect_column_values_to_be_unique", "column": "city", "severity": "warning"}


def out_of_range(name="S00"):
    frame = suppliers()
    frame.loc[0, ["supplier", "a"]] = name, 151.0
    return frame


def test_a_value_out_of_range_blocks_and_its_outcome_is_stored(project):
    output = project.create(out_of_range(), indicators=TIGHT).evaluate(succeeds=False)
    assert 'supplier "S00": 151' in output
    assert project.query("SELECT column_name, success, unexpected_count FROM checks").to_numpy().tolist() == [
        ["a", False, 1]
    ]
    assert project.query("FROM ranking").empty


def test_an_excluded_entity_cannot_break_a_rule():
    assert evaluate(out_of_range(), indicators=TIGHT, exclude={"S00": "closed"}).checks["success"].all()


def test_a_warning_about_any_column_becomes_a_finding():
    result = evaluate(suppliers().assign(city=["Oslo", "Oslo", *map(str, range(38))]), expectations=[UNIQUE])
    assert 'by 2 rows: supplier "S00": Oslo' in findings(result, "failed_expectation")["message"].item()
    assert result.ranking["rank"].notna().all()


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (
            UNIQUE | {"type": "expect_column_values_to_be_uniqe"},
            'Did you mean "expect_column_values_to_be_unique"',
        ),
        (UNIQUE | {"column": "suplier"}, 'Did you mean "supplier"'),
        (UNIQUE | {"column": "a", "mostley": 0.9}, 'Did you mean "mostly"'),
    ],
)
def test_a_misspelt_rule_gets_a_suggestion(rule, message):
    with pytest.raises(eigenrank.SpecError, match=message):
        evaluate(suppliers().assign(city="Oslo"), expectations=[rule])


def test_data_docs_show_the_outcomes_and_keep_markup_as_text(project):
    markup = "<script>alert(1)</script>"
    project.create(suppliers().assign(city=markup), expectations=[UNIQUE]).evaluate()
    project.run("data-docs")
    (page,) = (project.folder / "spec_data_docs" / "validations").rglob("*.html")
    assert "alert(1)" in page.read_text("utf-8")
    assert markup not in page.read_text("utf-8")


def test_data_docs_never_replace_someone_elses_folder(project):
    project.create(suppliers(), indicators=TIGHT).evaluate()
    assert "holds other files" in project.run("data-docs", "--out", project.folder, succeeds=False)


@pytest.mark.slow
def test_great_expectations_is_not_imported_without_rules():
    script = (
        "import helpers, sys; helpers.evaluate(helpers.suppliers()); print('great_expectations' in "
        "sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT / "tests", text=True) == "False\n"


@pytest.mark.slow
@pytest.mark.parametrize("change", [{"times": 0.001}, {"taken_from": "b"}])
def test_a_range_sees_the_correction_of_a_whole_column_whose_rows_are_combined(change):
    frame = pd.concat([suppliers(), suppliers(seed=1)], ignore_index=True)
    frame["a"] *= 1000
    corrections = [{"indicator": "a", "reason": "a wrong export", **change}]
    settings = {"aggregate": "mean", "indicators": TIGHT, "corrections": corrections}
    assert evaluate(frame, **settings).checks["success"].all()
    frame.loc[0, ["a", "b"]] = 151_000.0, 151.0
    with pytest.raises(eigenrank.InputError, match='"S00": 151'):
        evaluate(frame, **settings)
