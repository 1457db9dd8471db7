"""Every sentence on a card is true: each is held against the warehouse, or tried in a new evaluation."""

import html
import re
import shlex

import numpy as np
import pandas as pd
import pytest

import eigenrank
from eigenrank.demo import write_demo
from eigenrank.reports.explain import explain
from eigenrank.tasks import load_spec

import supplier_workbook
from helpers import NO_REFITS, ROOT, Project, quarters, spec_for, suppliers

GRADES = {"levels": {"A": 0.2, "B": 0.5, "C": 0.3}}


def cards_of(project):
    project.run("scorecards", "--out", project.folder / "cards")
    listed = pd.read_csv(project.folder / "cards" / "list.csv", dtype=str)
    return {
        entity: html.unescape((project.folder / "cards" / name).read_text("utf-8").partition("<body>")[2])
        for entity, name in listed[["Id", "File"]].to_numpy()
    }


def items(card, heading):
    part = re.search(rf"(?s)<h2>{heading}.*?</(?:div|section)>", card)
    return re.findall("<li>(.*?)</li>", part[0]) if part else []


def number(text):
    return float(text.replace(",", "").replace("−", "-").strip("†±"))


def demo(folder, _monkeypatch):
    project = Project(folder)
    project.spec = write_demo(folder)
    project.evaluate()
    return project


def walkthrough(folder, monkeypatch):
    monkeypatch.chdir(folder)
    supplier_workbook.write("en")
    page, project = (ROOT / "docs" / "walkthrough.md").read_text("utf-8"), Project(folder)
    source, *options = shlex.split(re.search(r"eigenrank init (.*)", page)[1])
    project.init(source, *options)
    project.spec.write_text(project.spec.read_text() + re.search(r"(?s)```yml\n(.*?)```", page)[1])
    project.evaluate()
    return project


def topsis_tree(folder, _monkeypatch):
    frame = quarters("2024Q1", "2024Q2", n=30, p=5)
    frame.loc[[33, 41], "d"] = np.nan
    project = Project(folder).create(
        frame,
        indicators={"b": "negative", "c": {"direction": "target", "target": 101, "basis": "The contract"}},
        method="entropy",
        aggregation="topsis",
        dimensions={"x": ["a", "b"], "y": {"members": ["c", "d"], "method": "critic"}},
        missing="mean",
        grades={"by": "score", "levels": {"A": 92, "B": 80}},
    )
    project.evaluate()
    return project


def with_outliers(folder, **settings):
    frame = suppliers(36, p=3, noise=0.6)
    frame.loc[[3, 9, 14, 20], list("abc")] += np.array([[-26, 0, 0], [24, -22, 0], [0, 0, -30], [0, 14, -9]])
    frame.loc[[5, 6], "c"] = np.nan
    project = Project(folder).create(frame, grades=GRADES, missing="mean", **settings)
    project.evaluate()
    return project


def factors(folder, _monkeypatch):
    """One of its coefficients is negative."""
    frame = quarters("2024Q1", n=30, p=6)
    frame[["d", "e"]] = suppliers(30, 2, seed=5)[["a", "b"]]
    project = Project(folder).create(
        frame, indicators={"f": "negative"}, pca={"formula": "factors"}, grades=GRADES
    )
    assert "negative_weight" in project.evaluate()
    return project


def classic_topsis(folder, _monkeypatch):
    project = Project(folder).create(
        quarters("2024Q1", n=30),
        indicators={"b": "negative"},
        method="entropy",
        aggregation="topsis",
        costs="ideal",
        grades=GRADES,
    )
    project.evaluate()
    return project


def winsorized(folder, _monkeypatch):
    project = with_outliers(folder, outliers="winsorize")
    assert project.values("SELECT entity FROM findings WHERE code = 'winsorized'")
    return project


def outliers_left_out(folder, _monkeypatch):
    project = with_outliers(folder, outliers="exclude", accept=[{"entity": "S14", "reason": "checked"}])
    assert project.values("SELECT entity FROM ranking WHERE rank IS NULL")
    assert "S14" in project.values("SELECT entity FROM ranking WHERE distance > 6 AND rank IS NOT NULL")
    return project


def far_value_left_out(folder, _monkeypatch):
    frame = quarters("2024Q1", n=30).round(1)
    # With a gap, its combination of values is not judged.
    frame.loc[0, ["a", "b"]] = 210, np.nan
    project = Project(folder).create(frame, outliers="exclude", missing="mean", grades=GRADES)
    project.evaluate()
    assert project.values("SELECT entity FROM ranking WHERE rank IS NULL") == ["S00"]
    return project


@pytest.mark.slow
@pytest.mark.parametrize(
    "make",
    [
        demo,
        walkthrough,
        topsis_tree,
        winsorized,
        outliers_left_out,
        far_value_left_out,
        factors,
        classic_topsis,
    ],
)
def test_every_target_strength_and_weakness_holds(tmp_path, monkeypatch, make):
    project = make(tmp_path, monkeypatch)
    spec, cards = load_spec(project.spec), cards_of(project)
    latest = "period = (SELECT max(period) FROM ranking)"
    figures = project.query(f"FROM scorecards WHERE {latest}").set_index(["entity", "indicator"])
    inputs = project.query(f"FROM inputs WHERE {latest}").set_index(["entity", "indicator"])
    values = (inputs if spec.missing.method == "mean" else figures)["value"].unstack()
    name_of = {label: name for name, label in spec.labels.items()}
    # Those who were excluded as outliers take part in the screening.
    screened = inputs["value"].unstack() if spec.outliers == "exclude" else values
    kept = ("indicators", "method", "aggregation", "dimensions", "scaling", "pca", "cap", "grades", "missing")
    kept += ("outliers", "accept") * (spec.outliers != "flag")
    again = spec.model_dump(include={*kept, "costs"}, exclude_unset=True) | {"entity": "entity", **NO_REFITS}
    again["indicators"] = {
        name: {key: each for key, each in own.items() if key not in ("denominator", "column")}
        for name, own in again["indicators"].items()
    }
    tried = 0
    for entity in figures.index.unique("entity"):
        card = cards[entity]
        assert "is an estimate" not in card
        for way in items(card, "To reach grade"):
            changed = screened.copy()
            for label, needed in re.findall(r"(?:^|\. |; )([^;.:]+): from \S+ to ([^;\s]+)", way):
                changed.loc[entity, name_of[label]] = number(needed)
            ranking = eigenrank.evaluate(changed.reset_index(), again).ranking.set_index("entity")
            assert ranking["grade"].fillna("Z")[entity] <= re.search(r"To reach grade (\w)", card)[1], way
            assert (changed.loc[values.index].max() <= values.max() + values.std() / 3).all()
            tried += 1
        own = figures.loc[entity]
        passages = {each.heading: each for each in explain(spec, entity, None, None, None)}
        for heading, passage, sign in (
            ("What lifts you", "What lifts it", 1),
            ("What holds you back", "What holds it back", -1),
        ):
            phrases = items(card, heading)
            labels = [re.sub("^(high|low) | (on|off) target$", "", each) for each in phrases]
            explained = passages[passage].listing[0].cells[:3] if passage in passages else []
            assert [each.startswith(label) for each, label in zip(explained, labels, strict=True)] == [
                True
            ] * len(labels)
            for phrase, label in zip(phrases, labels, strict=True):
                assert sign * own["lift"][name_of[label]] > 0
                assert sign < 0 or own["obstacle_degree"].idxmax() != name_of[label]
                cells = re.findall(
                    r'class="n">(.*?)<', re.search(rf">{re.escape(label)}[ <].*</tr>", card)[0]
                )
                if phrase.startswith(("high ", "low ")):
                    assert np.sign(number(cells[0]) - number(cells[2])) == (1 if phrase[0] == "h" else -1)
    assert tried >= 15


def test_targets_are_called_estimates_where_the_run_cannot_be_repeated(project):
    frame = suppliers(15).assign(size=["small"] * 14 + ["large"])
    frame.loc[14, ["a", "b"]], frame.loc[0, "b"] = [np.nan, 60], 78
    project.create(frame, missing={"method": "mean", "by": "size"}, outliers="winsorize").evaluate()
    assert project.values("SELECT entity FROM ranking WHERE rank IS NULL") == ["S14"]
    pages = "".join(cards_of(project).values())
    assert "is an estimate" in pages
    assert not re.search("(This|these) would do", pages)


def test_a_card_says_what_was_varied_what_the_grades_take_and_the_verdict(project):
    frame = pd.concat([suppliers(12, seed=k) for k in range(3)])
    grades = {"by": "score", "levels": {"A": 90, "B": 70}}
    settings = {
        "method": "manual",
        "weights": dict.fromkeys("abcd", 1),
        "aggregate": "mean",
        "grades": grades,
    }
    project.create(frame, **settings).evaluate()
    (last,), (verdict,) = (
        project.values("SELECT entity FROM ranking WHERE rank = 12"),
        project.values("SELECT verdict FROM verdicts"),
    )
    card = cards_of(project)[last]
    for phrase in (
        "<b>below B</b>",
        "A: 90 or more; B: 70 or more",
        "come from 3 records of yours.",
        f'"verdict {verdict}"',
    ):
        assert phrase in card
    assert "averages" in card
    assert "stated weights" not in card
    assert "computed weights" not in card
    project.run("report", "--out", project.folder)
    assert pd.read_excel(project.folder / "report.xlsx", "Grades", engine="calamine")["Ranked"].sum() == 12


def test_a_smaller_field_is_no_gain_and_a_carried_value_is_exact(project):
    frame = suppliers(20).assign(a=lambda rows: (rows["a"] * 50).round())
    order = eigenrank.evaluate(frame, spec_for(frame)).ranking["entity"].tolist()
    later = frame[~frame["supplier"].isin(order[:4])].assign(quarter="2024Q2")
    later.loc[later["supplier"] == order[-1], "a"] = np.nan
    project.create(pd.concat([frame.assign(quarter="2024Q1"), later]), missing="previous").evaluate()
    card = cards_of(project)[order[-1]]
    assert "No move since 2024-Q1, among those ranked both times" in card
    assert f"your {frame.set_index('supplier')['a'][order[-1]]:,.0f} of 2024-Q1 was used" in card


def test_an_unranked_entity_is_told_the_indicator_its_value_and_the_limit(project):
    frame = pd.concat([suppliers(12).assign(late=5.0)] * 2, ignore_index=True).drop(index=12)
    frame.loc[[1, 13], "a"], frame.loc[[2, 14], "b"], frame.loc[[3, 15], "late"] = 79.9999, np.nan, 31.5
    gate = {"a": {"direction": "positive", "gate": {"min": 80}}}
    project.create(
        frame, aggregate="mean", min_rows=2, indicators=gate, gates={"late": {"max": 30}}
    ).evaluate()
    cards = cards_of(project)
    assert "We have 1 record of yours, and a rank needs at least 2." in cards["S00"]
    assert "a is 79.9999, and must be at least 80." in cards["S01"]
    assert "There is no value for b." in cards["S02"]
    assert "late is 31.5, and must be at most 30." in cards["S03"]


@pytest.mark.slow
def test_an_outlier_that_is_left_out_is_told_on_which_indicator(tmp_path):
    cards = cards_of(with_outliers(tmp_path, outliers="exclude"))
    assert "unusual beside the others', above all c." in cards["S14"]


def test_an_entity_that_one_far_value_excludes_is_told_which(project):
    frame = suppliers(11)
    frame.loc[0, "a"] = 210
    project.create(frame, outliers="exclude").evaluate()
    assert "above all a." in cards_of(project)["S00"]


def test_full_marks_leave_no_shortfall_and_points_give_no_peers_value_away(project):
    frame = suppliers(12, p=2)
    frame.loc[0, ["a", "b"]], frame.loc[1, "b"] = [101, 105], np.nan
    indicators = {
        "a": {"direction": "positive", "goalposts": [80, 100]},
        "b": {"direction": "negative", "goalposts": [80, 120]},
    }
    project.create(frame, indicators=indicators, method="equal", missing="median", decimals=2).evaluate()
    cards = cards_of(project)
    assert re.findall(r">(\d+)%<", cards["S00"]) == ["0", "100"]
    # 101 is past the goalpost, and 105 is 15 of the 40 from the worse one; each indicator weighs half.
    assert re.findall(r">([\d.]+ of 50.0)<", cards["S00"]) == ["50.0 of 50.0", "18.8 of 50.0"]
    assert len(re.findall(" of 50.0<", cards["S01"])) == 1
    assert "replaces any earlier" not in cards["S00"]
    assert re.search(r"Points</span><b>\d+</b>", cards["S01"])
    assert "independent of" not in cards["S01"]
    project.load(frame[:6])
    project.evaluate()
    reissued = cards_of(project)["S01"]
    assert "Points" not in reissued
    assert "replaces any earlier" in reissued


@pytest.mark.slow
def test_several_changes_together_go_no_further_than_the_grade_needs(project):
    frame = pd.DataFrame(
        {"supplier": [f"S{k:02}" for k in range(12)], "a": range(10, 94, 7), "b": range(10, 94, 7)}
    )
    indicators = {name: {"direction": "positive", "goalposts": [0, 100]} for name in "ab"}
    grades = {"by": "points", "levels": {"A": 55, "B": 0}}
    project.create(frame, indicators=indicators, method="equal", grades=grades).evaluate()
    (way,) = items(cards_of(project)["S00"], "To reach grade")
    points = np.mean([number(each) for each in re.findall(r"to (\d+)", way)])
    assert 55 <= points <= 58


@pytest.mark.slow
def test_a_borderline_card_names_the_nearest_other_grade_and_its_score_by_its_scale(project):
    project.create(suppliers(40, noise=2), grades={"by": "score", "levels": {"A": 88, "B": 76}}).evaluate()
    cards = cards_of(project)
    borderline = project.query("SELECT entity, score_100 FROM ranking WHERE is_borderline")
    named = set()
    for entity, score in borderline.to_numpy():
        other = "B" if not 76 <= score < 88 else "A" if score > 82 else "below B"
        assert f"The nearest other grade is {other}." in cards[entity]
        assert f"<span>60–100 score</span><b>{score:.1f}</b>" in cards[entity]
        named.add(other)
    assert named == {"A", "B", "below B"}
