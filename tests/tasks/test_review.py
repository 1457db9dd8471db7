"""The rules of a real review: ratings, aliases, points, corrections and adjustments."""

import gzip
import re

import numpy as np
import pandas as pd
import pytest
import yaml
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import eigenrank
from eigenrank.messages.errors import EigenrankError

from helpers import ROOT, by_entity, evaluate, findings, quarters, reference, spec_for, suppliers

RATED = {"direction": "positive", "ratings": {"Poor": 1, "Fair": 2, "Very good": 4}}
CONTRACT = {
    "indicators": {
        "a": {"direction": "positive", "points": {85: 0, 100: 80, 115: 100}},
        "b": {"direction": "negative", "points": {90: 100, 110: 20}},
        "c": {"direction": "positive", "goalposts": [80, 120]},
    },
    "method": "manual",
    "weights": {"a": 3, "b": 1, "c": 1},
    "grades": {"by": "points", "levels": {"A": 75, "B": 60, "C": 0}},
}
APPEAL = {"entity": "S01", "period": "2024Q2", "indicator": "a", "value": 114, "reason": "appeal upheld"}
ADJUSTMENTS = [
    {"entity": "S02", "period": "2024Q2", "points": -5, "reason": "late report"},
    {"entity": "S03", "period": "2024Q2", "grade": "C", "reason": "safety incident"},
    {"entity": "S04", "period": "2024Q2", "exclude": True, "reason": "under investigation"},
]


def year():
    return quarters("2024Q1", "2024Q2", "2024Q3", p=3)


def contract_points(frame):
    a, b = np.interp(frame["a"], [85, 100, 115], [0, 80, 100]), np.interp(frame["b"], [90, 110], [100, 20])
    return (3 * a + b + np.interp(frame["c"], [80, 120], [0, 100])) / 5


@pytest.mark.parametrize(
    ("words", "numbers", "indicator"),
    [
        (["poor", " FAIR", "Very  Good", "verygood"], [1, 2, 4, 4], RATED),
        (["Yes", "no", "NO", None], [1, 0, 0, None], "positive"),
        (["是", "否"], [1, 0], "positive"),
        (["true", "False"], [1, 0], "negative"),
    ],
)
def test_words_rank_as_their_numbers_do(words, numbers, indicator):
    direction = indicator if isinstance(indicator, str) else "positive"
    rated = evaluate(suppliers().assign(e=(words * 20)[:40]), indicators={"e": indicator})
    plain = evaluate(suppliers().assign(e=(numbers * 20)[:40]), indicators={"e": direction})
    assert_allclose(by_entity(rated), by_entity(plain))


def test_a_word_without_a_rating_is_listed():
    with pytest.raises(EigenrankError, match='"Superb" in 10 rows'):
        evaluate(suppliers().assign(e=["Poor", "Fair", "Fair", "Superb"] * 10), indicators={"e": RATED})


def test_init_drafts_the_table_of_a_column_of_few_words(project):
    frame = suppliers().assign(audit=["Poor", "Good"] * 20, certified=["Yes", "No", "No", "Yes"] * 10)
    frame.assign(light=["Amber", "Green"] * 20).to_csv(project.folder / "kpis.csv", index=False)
    project.init(project.folder / "kpis.csv", "--rest", "positive")
    draft = project.spec.read_text().replace("# light:", "light:")
    project.spec.write_text(draft.replace("Amber: null", "Amber: 1").replace("Green: null", "Green: 5"))
    project.evaluate("--period", "2024")
    sql = "SELECT value FROM inputs WHERE entity = 'S01' AND length(indicator) > 1 ORDER BY indicator"
    assert project.values(sql) == [2, 0, 5]


def test_a_renamed_entity_keeps_its_history_and_merged_ones_are_combined():
    frame = year()
    renamed = frame.assign(supplier=frame["supplier"].mask(frame.index == 5, "old  NAME"))
    joined, expected = evaluate(renamed, aliases={"Old name": "S05"}), evaluate(frame)
    assert_frame_equal(joined.ranking.drop(columns="run_id"), expected.ranking.drop(columns="run_id"))
    merged = evaluate(suppliers(), aliases={"S01": "S00"}, aggregate="sum", outliers="flag").contributions
    assert merged.query("entity == 'S00' and indicator == 'a'")["value"].item() == suppliers()["a"][:2].sum()
    with pytest.raises(EigenrankError, match="aggregate"):
        evaluate(suppliers(), aliases={"S01": "S00"})


def test_an_alias_joins_a_period_that_was_published_under_the_old_name(project):
    frame = year()
    frame.loc[5, "supplier"] = "Old name"
    project.create(frame[:40]).evaluate()
    project.load(frame[40:80])
    project.configure(aliases={"Old name": "S05"}).evaluate()
    assert project.values("SELECT count(rank_change) FROM ranking WHERE period = '2024-Q2'") == [40]


def test_a_new_name_is_no_change_to_a_baseline_or_a_rank(project):
    project.create(frame := year(), baseline="pooled").evaluate()
    project.load(frame.assign(supplier=frame["supplier"].mask(frame.index == 85, "Zenith")))
    project.configure(aliases={"S05": "Zenith"}).evaluate("--period", "2024Q3")
    assert "Since 2024-Q2" in project.run("explain", "Zenith")
    project.evaluate()
    assert project.values("SELECT count(*) FROM revisions") == [0]


def test_a_label_in_place_of_an_id_is_refused_as_an_alias():
    frame = suppliers().assign(name=lambda rows: "Firm " + rows["supplier"])
    with pytest.raises(EigenrankError, match='"Firm S02" is the label of S02'):
        evaluate(frame, entity={"id": "supplier", "label": "name"}, aliases={"X1": "Firm S02"})


def test_a_decision_in_the_wrong_group_is_refused():
    frame = year().assign(region=["N", "S"] * 60)
    with pytest.raises(EigenrankError, match="It is in N"):
        evaluate(frame, group="region", adjustments=[ADJUSTMENTS[0] | {"group": "North"}])


def test_diff_follows_an_entity_into_a_group():
    frame = suppliers().assign(region=["N", "S"] * 20)
    difference = eigenrank.diff(frame, spec_for(frame), spec_for(frame, group="region"))
    assert difference.ranking["move"].count() == len(difference.ranking) == 40


def test_names_that_are_nearly_the_same_get_a_note_and_stay_apart():
    names = ["ACCOUN NIGERIA LIMITED", "ACOUNS NIGERIA LTD", "Austria", "Australia", "Depot 11", "Depot 12"]
    frame = suppliers().replace({f"S0{k}": name for k, name in enumerate(names)})
    result = evaluate(frame)
    (message,) = findings(result, "similar_names")["message"]
    assert len(result.ranking) == 40
    advice = yaml.safe_load(re.search("aliases: .*", message)[0])
    assert len(evaluate(frame, aggregate="mean", **advice).ranking) == 39


def test_points_follow_the_contract_whoever_else_is_ranked():
    frame = suppliers(p=3)
    result = evaluate(frame, **CONTRACT)
    assert_allclose(by_entity(result, "points"), contract_points(frame))
    grades = np.select([contract_points(frame) >= 75, contract_points(frame) >= 60], ["A", "B"], "C")
    assert by_entity(result, "grade").tolist() == grades.tolist()
    assert len(set(grades)) == 3
    assert_allclose(by_entity(evaluate(frame[:9], **CONTRACT), "points"), contract_points(frame[:9]))


@pytest.mark.parametrize(
    "change",
    [{"method": "entropy", "weights": None}, {"indicators": {"c": "positive"}}, {"outliers": "winsorize"}],
)
def test_there_are_no_points_where_the_data_sets_a_weight_or_a_scale(change):
    settings = CONTRACT | change | {"indicators": CONTRACT["indicators"] | change.get("indicators", {})}
    assert evaluate(suppliers(p=3), **settings | {"grades": None}).ranking["points"].isna().all()
    with pytest.raises(EigenrankError, match="points"):
        evaluate(suppliers(p=3), **settings)


def test_grades_by_score_are_told_of_grades_by_points():
    result = evaluate(suppliers(p=3), **CONTRACT | {"grades": {"by": "score", "levels": {"A": 90, "B": 0}}})
    assert result.findings["message"].str.contains("by: points").sum() == 1


def test_points_are_rounded_before_ranks_and_grades():
    frame = pd.DataFrame({"supplier": list("PQRSTU"), "a": [89.95, 90.04, 89.94, 70, 60, 50]})
    indicators = {name: {"direction": "positive", "goalposts": [0, 100]} for name in "ab"}
    grades = {"by": "points", "levels": {"A": 90, "B": 0}}
    result = evaluate(
        frame.assign(b=frame["a"]), indicators=indicators, method="equal", decimals=1, grades=grades
    )
    assert by_entity(result, "points").tolist()[:3] == [90, 90, 89.9]
    assert by_entity(result, "rank").tolist()[:3] == [1, 1, 3]
    assert by_entity(result, "grade").tolist()[:3] == ["A", "A", "B"]
    assert set(findings(result, "tied_ranks")["severity"]) == {"note"}


@pytest.mark.costly_cases
@pytest.mark.parametrize("settings", [CONTRACT, {"baseline": "pooled"}, {"missing": "previous"}])
def test_a_decision_changes_no_other_period(settings):
    settings = {"grades": {"levels": {"A": 0.2, "B": 0.5, "C": 0.3}}} | settings
    columns = ["period", "entity", "score", "score_100", "rank", "rank_low", "grade"]
    before = evaluate(year(), **settings).ranking[columns]
    after = evaluate(year(), adjustments=ADJUSTMENTS, **settings).ranking[columns]
    assert_frame_equal(*(each.query("period != '2024-Q2'") for each in (before, after)))
    assert after.query("period == '2024-Q2'")["rank"].count() == 39


def test_decisions_show_wherever_the_number_does_and_are_verified(project):
    project.create(year(), **CONTRACT).evaluate()
    before = project.query("FROM ranking WHERE period = '2024-Q2'").set_index("entity")
    output = project.configure(corrections=[APPEAL], adjustments=ADJUSTMENTS).evaluate()
    after = project.query("FROM ranking WHERE period = '2024-Q2'").set_index("entity")
    assert after["points"]["S02"] == pytest.approx(before["points"]["S02"] - 5)
    assert (after["grade"]["S03"], after["status"]["S04"]) == ("C", "excluded")
    assert before["grade"]["S03"] != "C"
    assert after["points"]["S01"] == pytest.approx(contract_points(year()[41:42].assign(a=114)).item())
    parts = project.query("FROM contributions WHERE period = '2024-Q2'").groupby("entity")["contribution"]
    assert_allclose(parts.sum(), after["score"].dropna().sort_index())
    corrected = project.query("SELECT value, source_value, correction FROM inputs WHERE correction NOTNULL")
    assert corrected.to_numpy().tolist() == [[114, year()["a"][41], "appeal upheld"]]
    assert project.values("SELECT DISTINCT period FROM revisions") == ["2024-Q2"]
    assert "→ 114 (appeal upheld)" in " ".join(output.split())

    project.run("report", "--period", "2024Q2", "--out", project.folder)
    project.run("scorecards", "--period", "2024Q2", "--out", project.folder / "cards")
    book = pd.read_excel(project.folder / "report.xlsx", None)
    for entry in (APPEAL, *ADJUSTMENTS):
        entity, reason = entry["entity"], entry["reason"]
        assert reason in project.values(f"SELECT changes FROM revisions WHERE entity = '{entity}'")[0]
        assert reason in " ".join(project.run("explain", entity, "--period", "2024Q2").split())
        assert reason in (project.folder / "report.html").read_text()
        assert reason in book["Corrections and adjustments"]["Reason"].tolist()
        cards = (project.folder / "cards").glob("*.html")
        assert [card.stem for card in cards if reason in card.read_text()] == [entity]
    assert project.run("verify", "--direct").count("is reproduced") == 3


def test_a_decision_on_a_locked_period_is_a_draft(project):
    project.create(year(), **CONTRACT).evaluate()
    project.run("lock", "--period", "2024Q2")
    shown = project.query("FROM ranking WHERE period = '2024-Q2' ORDER BY entity")
    project.configure(corrections=[APPEAL], adjustments=ADJUSTMENTS).evaluate()
    columns = ["run_id", "rank", "points", "grade"]
    assert_frame_equal(
        project.query("FROM ranking WHERE period = '2024-Q2' ORDER BY entity")[columns], shown[columns]
    )
    assert project.values("SELECT DISTINCT state FROM revised_inputs") == ["draft"]


def test_a_change_in_the_source_and_a_withdrawn_decision_are_both_told(project):
    project.create(frame := year(), corrections=[APPEAL], **CONTRACT).evaluate()
    frame.loc[47, "b"] = 91
    project.load(frame)
    project.configure(corrections=[]).evaluate()
    found = project.query("SELECT entity, indicator, cause, after FROM revised_inputs ORDER BY entity")
    assert found.to_numpy().tolist() == [
        ["S01", "a", "correction_removed", f"{frame['a'][41]:.10g}"],
        ["S07", "b", "source", "91"],
    ]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"entity": "S02", "points": 1, "reason": "x"}, "period"),
        ({"entity": "S02", "period": "2024Q2", "points": 1}, "reason"),
        ({"entity": "S02", "period": "2024Q2", "grade": "Z", "reason": "x"}, "Z"),
        ({"entity": "S02", "period": "2024Q2", "reason": "x"}, "points"),
    ],
)
def test_an_adjustment_needs_a_period_a_reason_and_an_effect(entry, cause):
    with pytest.raises(EigenrankError, match=cause):
        evaluate(year(), adjustments=[entry], **CONTRACT)


def test_an_adjustment_for_nobody_is_not_passed_over():
    result = evaluate(year(), adjustments=[ADJUSTMENTS[0] | {"entity": "S0 2"}], **CONTRACT)
    assert result.findings.query("severity == 'warning'")["message"].str.contains("S0 2").any()


def documented_spec(name):
    blocks = re.findall(r"(?s)```yaml\n(.*?)```", (ROOT / "docs" / "review.md").read_text())
    return next(block for block in blocks if block.startswith(f"name: {name}\n"))


def test_the_documented_spec_gives_every_published_rank_and_band_of_the_hdi(project):
    (project.folder / "hdi.csv").write_bytes(reference("hdi/data.csv").read_bytes())
    project.spec.write_text(documented_spec("hdi"))
    project.evaluate("--period", "2021")
    found = project.query("FROM ranking WHERE rank NOTNULL").set_index("entity")
    published = pd.read_csv(reference("hdi/data.csv"), index_col="iso3").loc[found.index]
    assert len(found) == 191
    assert found["rank"].tolist() == published["hdi_rank_2021"].tolist()
    assert found["grade"].tolist() == published["hdicode"].tolist()
    assert_allclose(found["points"], 100 * published["hdi_2021"])


def test_the_documented_review_grades_real_vendors_as_pandas_does(project):
    path = project.folder / "deliveries.csv"
    path.write_bytes(gzip.decompress(reference("scms/deliveries.csv.gz").read_bytes()))
    project.spec.write_text(documented_spec("vendors"))
    assert len(documented_spec("vendors").splitlines()) < 40
    project.evaluate("--period", "2014")
    rows = pd.read_csv(path, encoding_errors="replace").query("Vendor != 'SCMS from RDC'")
    came, due, sent = (
        pd.to_datetime(rows[f"{name} Date"], format="mixed", errors="coerce")
        for name in ("Delivered to Client", "Scheduled Delivery", "PO Sent to Vendor")
    )
    cost = rows["Freight Cost (USD)"].str.replace("^(See|Freight Included).*", "0", regex=True)
    rows = rows.assign(
        on_time=100.0 * (came <= due),
        lead=(came - sent).dt.days.where(came >= sent),
        cost=pd.to_numeric(cost, errors="coerce"),
        goods=lambda each: each["Line Item Value"].where(each["cost"].notna()),
    )[came.dt.year == 2014]
    vendors = rows.groupby("Vendor")
    means = vendors[["on_time", "lead", "cost", "goods"]].mean()[vendors.size() >= 10].drop("CIPLA LIMITED")
    means.loc["Orgenics, Ltd", "on_time"] = 97
    points = (
        3 * np.interp(means["on_time"], [80, 95, 100], [0, 80, 100])
        + np.interp(means["lead"], [60, 120, 240], [100, 80, 0])
        + np.interp(100 * means["cost"] / means["goods"], [3, 20], [100, 0])
    ) / 5
    found = project.query("FROM ranking WHERE rank NOTNULL").set_index("entity")["points"]
    assert found.to_dict() == pytest.approx(dict(zip(means.index, points.round(1), strict=True)))


def test_diff_says_who_moves_and_which_choices_differ(project):
    project.create(year(), **CONTRACT)
    other = project.folder / "other.yaml"
    other.write_text(yaml.safe_dump(project.settings | {"weights": {"a": 1, "b": 3, "c": 1}}))
    difference = eigenrank.diff(project.spec, other)
    assert difference.choices.to_numpy().tolist() == [["weights.a", "3", "1"], ["weights.b", "1", "3"]]
    ranking = difference.ranking.set_index("entity").sort_index()
    expected = evaluate(year()[80:], **CONTRACT | {"weights": {"a": 1, "b": 3, "c": 1}})
    assert ranking["rank_other"].tolist() == by_entity(expected, "rank").tolist()
    regraded = (ranking["grade"] != by_entity(expected, "grade")).sum()
    assert regraded
    assert f"Grades that change: {regraded} of 40" in project.run("diff", other)
    assert "weights.b" in (project.folder / "reports" / "suppliers" / "diff.html").read_text()
    assert not project.warehouse.exists()
