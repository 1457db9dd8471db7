"""The tables and sentences that several forms of a ranking's report show."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.reports.columns import ShownTable, column, written
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.method_text import direction_text
from eigenrank.reports.standing import Standing
from eigenrank.schemas.views import FIRM_GRADE
from eigenrank.spec.evaluation import Spec


def label_with_unit(name: str, spec: Spec, text: Texts) -> str:
    """An indicator's label, with its unit in brackets if it has one."""
    unit = spec.indicators[name].unit
    return text("bracketed", name=spec.labels[name], note=unit) if unit else spec.labels[name]


def span_text(best: int, worst: int) -> str:
    """A range of ranks, such as "3–7", or a single rank."""
    return f"{best}–{worst}" if best < worst else str(best)


def adequacy(verdict: Mapping[str, Any], text: Texts) -> str:
    """The sentence on how well the indicators suit PCA; empty if the tests could not be made."""
    if np.isnan(verdict["kmo"]):
        return ""
    return text(
        "adequacy",
        kmo=verdict["kmo"],
        chi=verdict["bartlett_chi_square"],
        df=verdict["bartlett_df"],
        p="< 0.001" if verdict["bartlett_p"] < 0.001 else f"= {verdict['bartlett_p']:.3f}",
        alpha=verdict["cronbach_alpha"],
    )


def adequacy_table(verdict: Mapping[str, Any], text: Texts) -> ShownTable:
    """The table of KMO and Bartlett's test."""
    return [
        column("KMO", [verdict["kmo"]], ".3f"),
        column(text("bartlett"), [verdict["bartlett_chi_square"]], ",.3f"),
        column(text("freedom"), [verdict["bartlett_df"]], ",d"),
        column("p", ["< 0.001" if verdict["bartlett_p"] < 0.001 else f"{verdict['bartlett_p']:.3f}"], "s"),
    ]


def variant_name(variant: str, group: GroupResults, text: Texts) -> str:
    """A variant's name, with a mark if it weighs as the published ranking does."""
    spec = group.report.spec
    in_use = {spec.method, spec.pca.formula} if spec.method == "pca" else {spec.method}
    in_use |= {"pca"} if spec.method == "distinct" and spec.pca.formula == "distinct" else set()
    is_in_use = variant in in_use - {"textbook"} and not spec.dimensions
    return text("in_use", name=text(variant)) if is_in_use else text(variant)


def grade_name(grade: Any, spec: Spec, text: Texts) -> str:
    """A ranked entity's grade. One that reaches no level has none, and is said to be below the last."""
    return text("below_grade", grade=spec.grades.names[-1]) if pd.isna(grade) and spec.grades else str(grade)


def grade_texts(ranked: pd.DataFrame, spec: Spec, text: Texts, decided: Collection[str] = ()) -> list[str]:
    """Each ranked entity's grade, with * if it is borderline, and † if its id is among the `decided`."""
    names = ranked["grade"].to_numpy(object, na_value=grade_name(None, spec, text))
    names = np.where(ranked["grade_chance"].to_numpy() < FIRM_GRADE, names + "*", names)
    return list(np.where(ranked["entity"].isin(decided), names + "†", names))


def grade_sentence(entity: Mapping[Any, Any], group: GroupResults, text: Texts) -> str:
    """The sentence on an entity's grade and how firm it is, from its row of the ranking."""
    grade, chance = grade_name(entity["grade"], group.report.spec, text), entity["grade_chance"]
    if entity["entity"] in group.graded_by_decision:
        return text("graded_by_decision", grade=grade)
    if np.isnan(chance):
        return text("graded", grade=grade)
    if chance >= FIRM_GRADE:
        return text("graded_firmly", grade=grade, chance=chance)
    return text("graded_borderline", grade=grade, chance=chance) + _other_grades(entity, group, text)


def _other_grades(entity: Mapping[Any, Any], group: GroupResults, text: Texts) -> str:
    """The sentence on what else a borderline grade could be: those that its range spans, or the nearest."""
    spec = group.report.spec
    assert spec.grades
    names = [*spec.grades.names, grade_name(None, spec, text)]
    own = names.index(grade_name(entity["grade"], spec, text))
    if spec.grades.by == "share":
        last_ranks = spec.grades.grading.sizes_from_top(len(group.ranked))
        best, worst = np.searchsorted(last_ranks, [entity["rank_low"], entity["rank_high"]])
        return text("range_spans", best=names[best], worst=names[worst]) if best < worst else ""
    shown, floor = (entity["points"], 0) if spec.grades.by == "points" else (entity["score_100"], 60)
    # A level lies between its own bound and the one before. No grade lies below the end of the scale.
    bounds = [np.inf, *(each if each > floor else -np.inf for each in spec.grades.grading.bounds), -np.inf]
    is_nearer_above = bounds[own] - shown < shown - bounds[own + 1]
    return text("nearest_grade", grade=names[own - 1 if is_nearer_above else own + 1])


def parameters(group: GroupResults, text: Texts, with_adequacy: bool = True) -> ShownTable:
    """The table of the fitted model, which is enough to work out any score by hand."""
    weights = group.weights
    indicators = group.indicators
    of_components = [
        column("KMO", weights["kmo"], ".2f"),
        column(text("communality"), weights["communality"], ".2f"),
    ]
    return [
        column(text("indicator"), weights["indicator_label"]),
        column(text("direction"), (direction_text(each, text) for each in indicators)),
        *(
            column(text(key), (getattr(each, key) for each in indicators))
            for key in ("basis", "unit")
            if any(getattr(each, key) for each in indicators)
        ),
        column(text("weight"), group.signed_weights, ".1%"),
        *(column(text(key), weights[key], ".7g") for key in ("coefficient", "anchor", "centre", "spread")),
        *(of_components if group.has_components and with_adequacy else []),
    ]


def tree(group: GroupResults, text: Texts) -> ShownTable:
    """The table of each dimension's members and their weights."""
    rows = group.table("tree")
    labels = group.report.spec.labels
    return [
        column(text("dimension"), (labels.get(name, text("overall")) for name in rows["dimension"])),
        column(text("member"), map(labels.get, rows["member"])),
        column(text("method"), map(text, rows["method"])),
        column(text("weight"), rows["weight"], ".1%"),
        column(text("overall_weight"), rows["overall_weight"], ".1%"),
    ]


def components(group: GroupResults, text: Texts, most: int | None = None) -> ShownTable:
    """The variance explained: by each component, and by each factor if they are rotated."""
    rows = group.table("components")[:most]
    # Only those of a correlation matrix are of a known size.
    variance, share = (".3f", ".2%") if group.is_by_factors else (".4g", ".1%")
    rotated = [
        column(text("rotated_variance"), rows["rotated_variance"], variance),
        *(column(text(key), rows[key], share) for key in ("rotated_share", "rotated_cumulative")),
    ]
    return [
        column(text("component"), rows["component"], "d"),
        column(text("eigenvalue"), rows["eigenvalue"], variance),
        *(column(text(key), rows[key], share) for key in ("share", "cumulative")),
        column(text("retained"), np.where(rows["retained"], "✓", "")),
        *(rotated if group.report.spec.pca.rotation != "none" else []),
    ]


def component_name(group: GroupResults, text: Texts, number: object) -> str:
    """What a retained component is called after any rotation."""
    return text("factor" if group.is_by_factors else "pc", number=number)


def ranks_and_names(entities: pd.DataFrame, text: Texts) -> ShownTable:
    """The columns of rank and name, with which a table of entities begins."""
    return [column(text("rank"), entities["rank"], ",d"), column(text("entity"), entities["entity_label"])]


def by_component(group: GroupResults, text: Texts, name: str, most: int | None = None) -> ShownTable:
    """A table of one column of `loadings`, with a row for each indicator and a column for each component."""
    entries = group.by_component(name)[: len(group.retained_shares)][:most]
    return [
        column(text("indicator"), group.weights["indicator_label"]),
        *(
            column(text("pc", number=k) if name == "loading" else component_name(group, text, k), each, ".3f")
            for k, each in enumerate(entries, 1)
        ),
    ]


def by_entity(
    group: GroupResults, text: Texts, entities: pd.DataFrame, grid: str, measure: str, number_format: str
) -> ShownTable:
    """A table of one measure of a grid, with a row for each of these ranked entities."""
    labels = group.report.run.grids[grid].labels
    matrix = group.matrix(grid, measure, entities)
    if grid == "component_scores":
        headings = [component_name(group, text, label) for label in labels]
    elif grid == "comparison":
        headings = [variant_name(label, group, text) for label in labels]
    else:
        headings = [group.report.spec.labels[label] for label in labels]
    return [
        *ranks_and_names(entities, text),
        *(column(heading, cells, number_format) for heading, cells in zip(headings, matrix.T, strict=True)),
    ]


def agreement(group: GroupResults, text: Texts) -> ShownTable:
    """The table of how closely each variant agrees with the published ranking."""
    rows = group.table("agreement")
    return [
        column(text("variant"), (variant_name(each, group, text) for each in rows["variant"])),
        column(text("rank_correlation"), rows["rank_correlation"], ".3f"),
        column(text("top_overlap", top=rows["top_k"].iloc[0]), rows["top_overlap"], ".0%"),
    ]


def agreement_note(group: GroupResults, text: Texts) -> str:
    """The sentences that say what the table of variants measures."""
    rows = group.table("agreement")
    low, high = written(rows["rank_correlation"].agg(["min", "max"]).to_numpy(), ".3f")
    return text("agreement_note", top=rows["top_k"].iloc[0], low=low, high=high)


def sensitivity(group: GroupResults, text: Texts, entities: pd.DataFrame) -> ShownTable:
    """The table of these entities' rank ranges in the sensitivity analysis."""
    rows = entities[["entity", "entity_label"]].merge(group.table("sensitivity"))
    return [
        *ranks_and_names(rows, text),
        *(column(text(key), rows[key], "d") for key in ("rank_low", "rank_high")),
        column(text("top_chance", top=rows["top_k"].iloc[0]), rows["top_chance"], ".0%"),
    ]


def influence(group: GroupResults, text: Texts, most: int | None = None) -> ShownTable:
    """The table of how far each varied choice moves the ranks."""
    rows = group.table("influence")[:most]
    labels = group.report.spec.labels
    choices = (
        text("without", name=labels[name]) if name else text(choice)
        for choice, name in rows[["choice", "indicator"]].to_numpy()
    )
    return [column(text("choice"), choices), column(text("shift"), rows["mean_rank_shift"], ".1f")]


def verdict_text(group: GroupResults, text: Texts) -> str:
    """The group's verdict after its heading, such as "Verdict: Stable"."""
    return text("named", name=text("verdict"), value=text(group.verdict["verdict"]))


def conclusion(group: GroupResults, text: Texts) -> tuple[str, list[str]]:
    """The report's headline, and the sentences that support it."""
    ranked, weights, comma = group.ranked, group.weights, text("comma")
    standing = Standing(group, ranked.iloc[:: len(ranked) - 1])

    def named(labels: "pd.Series[str]") -> str:
        return comma.join(labels[:3]) + ("…" if len(labels) > 3 else "")

    ranks = ranked["rank"].to_numpy(int)
    first, last = (ranked["entity_label"][ranks == each] for each in (1, ranks[-1]))
    headline = text("headline" if len(first) == 1 else "headline_tied", first=named(first), n=len(ranked))
    sentences = []
    if len(first) == 1 and (strengths := comma.join(standing.in_words(0, True, text))):
        sentences.append(text("why_first", names=strengths))
    if len(last) < len(ranked):
        sentences.append(text("last", names=named(last)))
    if len(last) == 1 and (weaknesses := comma.join(standing.in_words(1, False, text))):
        sentences.append(text("why_last", names=weaknesses))
    if np.ptp(shares := weights["weight"].to_numpy()) > 1e-9:
        names = comma.join(
            text("weighs", name=standing.labels[k], share=shares[k]) for k in group.heaviest[:3]
        )
        sentences.append(text("heaviest", names=names))
    if unranked := len(group.ranking) - len(ranked):
        sentences.append(text("unranked", count=unranked))
    return headline, sentences


def pointer_to_warnings(group: GroupResults, text: Texts) -> list[str]:
    """The sentence that sends a reader to the warnings, if there are any."""
    count = int((group.findings["severity"] == "warning").sum())
    return [text("warnings", count=count)] if count else []
