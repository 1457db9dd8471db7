import numpy as np
import pandas as pd
import pytest
from pandera.config import config_context

import eigenrank

from helpers import Project, evaluate, quarters, suppliers

GOOD = quarters("2024Q1")
BAD_DATA = {
    "duplicate": (pd.concat([GOOD, GOOD[3:4]]), ["kpis, 2024-Q1", 'supplier "S03"', "aggregate"]),
    "text": (
        GOOD.assign(b=["12..5", "see note", *GOOD["b"][2:].astype(str)]),
        ["2 values cannot be read", 'supplier "S00", b: "12..5"', 'supplier "S01", b: "see note"'],
    ),
    "infinity": (GOOD.assign(c=[np.inf, *GOOD["c"][1:]]), ['supplier "S00", c: "inf"', "Correct"]),
    "no name": (GOOD.assign(supplier=[None, *GOOD["supplier"][1:]]), ["row 1: no supplier"]),
    "empty table": (GOOD[:0], ["kpis has no rows"]),
    "empty indicator": (GOOD.assign(d=np.nan), ["no supplier has a value for d"]),
    "two entities": (GOOD[:2], ["needs 3 entities", "only 2"]),
    "all constant": (GOOD.assign(a=1, b=2, c=3, d=4), ["every indicator is constant"]),
    "missing column": (GOOD.rename(columns={"supplier": "suplier"}), ['"supplier". Did you mean "suplier"?']),
}
BAD_SPECS = {
    "table": ({"source": {"database": "erp.duckdb", "table": "kpi"}}, 'Did you mean "kpis"?'),
    "file": ({"source": {"database": "epr.duckdb", "table": "kpis"}}, 'Did you mean "erp.duckdb"?'),
    "not a database": ({"source": {"database": "spec.yaml", "table": "kpis"}}, "spec.yaml cannot be read"),
    "query": ({"source": {"database": "erp.duckdb", "query": "SELEC 1"}}, "syntax error"),
    "key": ({"scalling": "minmax"}, 'Did you mean "scaling"?'),
    "nested key": ({"pca": {"component": 2}}, 'pca: Unknown key "component". Did you mean "components"?'),
    "choice": ({"indicators": {"a": "postive"}}, 'Did you mean "positive"?'),
    "basis": ({"indicators": {"a": {"direction": "target", "target": 7}}}, "needs its basis"),
    "interval": ({"indicators": {"a": {"direction": "interval", "interval": [2, 1]}}}, "Swap them"),
    "refits": ({"robustness": {"resamples": 10**9}}, "from 0 to 10,000"),
    "components": ({"pca": {"components": 85}}, "such as 0.85"),
    "two roles": ({"group": "supplier"}, "only one of entity, period, group and indicator"),
    "no name": ({"name": None}, "key name is required"),
}


@pytest.fixture(scope="module")
def good_warehouse(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("good"))
    project.create(GOOD).evaluate()
    return project.warehouse.read_bytes()


@pytest.fixture
def published(project, good_warehouse):
    """A project that has results, which must be the same after the test."""
    project.create(GOOD).warehouse.write_bytes(good_warehouse)
    before = project.query("FROM ranking ORDER BY entity")
    yield project
    assert project.query("FROM ranking ORDER BY entity").equals(before)


@pytest.mark.costly_cases
@pytest.mark.parametrize(("frame", "phrases"), BAD_DATA.values(), ids=BAD_DATA)
def test_bad_data_is_named_and_recorded_as_a_failed_run(published, frame, phrases):
    published.load(frame)
    output = published.evaluate(succeeds=False)
    assert [phrase for phrase in [*phrases, "Nothing was published"] if phrase not in output] == []
    assert published.values("SELECT status FROM runs ORDER BY finished_at") == ["succeeded", "failed"]


@pytest.mark.parametrize(("settings", "phrase"), BAD_SPECS.values(), ids=BAD_SPECS)
def test_a_mistake_in_the_spec_is_named(published, settings, phrase):
    assert phrase in published.configure(**settings).evaluate(succeeds=False)


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("name: a\n\tentity: b", "line 2"),
        ("name: a\nname: b", "duplicate key"),
        ("", "key: value"),
        ("entity: supplier\nindicators:\n  a:\n", "A direction is never guessed"),
    ],
)
def test_a_mistake_in_the_yaml_is_named(published, text, phrase):
    published.spec.write_text(text)
    assert phrase in published.evaluate(succeeds=False)


def test_a_period_with_no_rows_is_named(published):
    assert "2025-Q1: this period has no rows" in published.evaluate("--period", "2025Q1", succeeds=False)


def test_one_bad_period_does_not_stop_the_others(project):
    frame = quarters("2024Q1", "2024Q2", "2024Q3")
    output = project.create(pd.concat([frame, frame[50:51]])).evaluate(succeeds=False)
    assert "Not published: 2024-Q2" in output
    assert project.values("SELECT DISTINCT period FROM ranking ORDER BY 1") == ["2024-Q1", "2024-Q3"]
    assert project.values("SELECT last_status FROM freshness ORDER BY period") == [
        "succeeded",
        "failed",
        "succeeded",
    ]


def test_pandera_s_own_switches_do_not_turn_the_checks_off():
    frame = suppliers().astype({"a": object})
    frame.loc[3, "a"] = "see note"
    with config_context(validation_enabled=False), pytest.raises(eigenrank.InputError, match="see note"):
        evaluate(frame)
