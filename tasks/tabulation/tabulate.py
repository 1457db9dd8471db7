"""Lay a compared period out as its result tables."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.labels import label_of
from eigenrank.messages.verdicts import REASONS
from eigenrank.messages.words import Words, in_dimension
from eigenrank.methods.arrays import Integers, map_threads
from eigenrank.methods.ranks import top_size
from eigenrank.methods.sensitivity import CHOICES
from eigenrank.methods.verdict import NOTABLE_SHARE, STABLE
from eigenrank.schemas import inputs, results
from eigenrank.schemas.analyses import COUPLING
from eigenrank.schemas.catalogue import MAIN_TABLES
from eigenrank.schemas.runs import Run
from eigenrank.schemas.table import stack
from eigenrank.schemas.text import repeated
from eigenrank.spec.entries import Adjustment
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.matrices import group_slices
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.scoring.adjustments import adjustments_of, given_levels
from eigenrank.tasks.stages import Compared, GroupComparison
from eigenrank.tasks.tabulation.grids import result_grids
from eigenrank.tasks.tabulation.models import model_tables


@step
def tabulate(compared: Compared, spec: Spec) -> Run:
    """Build a period's result tables.

    Args:
        compared: The result of `compare`.
    Returns:
        The run, for `publish`. Its `frame(name)` gives the rows of any table in the data dictionary.
    """
    spec = spec.in_period(compared.period)
    tested = compared.comparisons
    tables = {
        results.RANKING: _ranking(compared, spec),
        results.AGREEMENT: results.AGREEMENT.from_rows(_agreement(tested)),
        results.VERDICT_REASONS: results.VERDICT_REASONS.from_records(
            _verdict(compared, group, spec) for group in tested
        ),
        COUPLING: stack([each.coupling for each in tested.values()]),
        results.FINDINGS: compared.findings,
        results.CHECKS: compared.checks,
        inputs.CARRIED: compared.carried,
        inputs.CORRECTED: compared.corrected,
        inputs.ADJUSTED: inputs.ADJUSTED.from_records(_adjusted(compared, spec)),
        inputs.ALIASES: inputs.ALIASES.from_rows(
            ({name: name for name in spec.aliases.values()} | spec.aliases).items()
        ),
    }
    if spec.sensitivity:
        tables[results.SENSITIVITY] = _sensitivity(compared)
        tables[results.INFLUENCE] = results.INFLUENCE.from_rows(_influence(tested, list(spec.indicators)))
    filled = {table.name: rows for table, rows in tables.items() if len(rows) or table in MAIN_TABLES}
    baseline = compared.baseline.baseline if compared.baseline else None
    return Run(
        compared.period,
        model_tables(compared, spec) | filled,
        result_grids(compared, spec),
        baseline,
        kept_baseline=compared.kept_baseline,
        run_id=compared.run_id,
    )


def _ranking(compared: Compared, spec: Spec) -> pd.DataFrame:
    """The rows of `ranking`: every entity, best first within its group, and the unranked last."""
    entities, n = compared.entities, len(compared.entities)
    groups = group_slices(entities)
    # Each entity's row in the scores, or −1.
    scored = np.where(compared.is_ranked, np.cumsum(compared.is_ranked) - 1, -1)
    # The row goes in the key so that ties stay in entity order, without a slower stable sort.
    keys = np.append(compared.scores["rank"].to_numpy(np.int64), n + 1)[scored] * n + np.arange(n)
    order = np.concatenate([np.sort(keys[rows]) % n for rows in groups.values()])
    in_order = scored[order]
    optional = {"entity_label": spec.entity.label, "peers": spec.missing.by, "category": spec.category}
    described = ["entity", "source_rows", *compress(optional, optional.values())]
    sources: list[tuple[Any, Integers]] = [
        ({name: entities[name] for name in described}, order),
        ({name: compared.standing[name] for name in ("status", "distance")}, order),
        (compared.scores, in_order),
    ]
    if len(compared.ranges):
        sources.append((compared.ranges, in_order))
    if graded := [
        each.grades.overruled(given_levels(compared.ranked[compared.groups[group]], compared.period, spec))
        for group, each in compared.comparisons.items()
        if each.grades
    ]:
        names = pd.array([*(spec.grades.names if spec.grades else ()), None], "str")
        levels = np.concatenate([each.levels for each in graded])
        chances = np.concatenate([each.chances for each in graded])
        sources.append((pd.DataFrame({"grade": names.take(levels), "grade_chance": chances}), in_order))
    taken = {
        str(name): partial(each.array.take, rows, allow_fill=True)
        for frame, rows in sources
        for name, each in frame.items()
    }
    columns = dict(zip(taken, map_threads(lambda take: take(), taken.values(), 8 * n), strict=True))

    sizes = [rows.stop - rows.start for rows in groups.values()]
    models = [compared.models.get(group) for group in groups]
    verdicts = {group: each.verdict.level for group, each in compared.comparisons.items()}
    baseline_id = compared.baseline.baseline.id if compared.baseline else None
    unused = dict.fromkeys(("category", "grade", "grade_chance", "rank_low", "rank_high"))
    return results.RANKING.frame(
        group_name=entities["group_name"],
        verdict=repeated(list(map(verdicts.get, groups)), sizes),
        ranked_count=np.repeat([len(each.sample.values) if each else 0 for each in models], sizes),
        baseline_id=repeated([baseline_id if each and each.on_baseline else None for each in models], sizes),
        peer_group=columns.get("peers", ""),
        **unused | {"entity_label": columns["entity"]} | columns,
    )


def _adjusted(compared: Compared, spec: Spec) -> Iterator[dict[str, object]]:
    """The rows of `adjusted`: the exclusions, and then what each group's ranked entities are given."""

    def about(entities: pd.DataFrame, row: int, entry: Adjustment) -> dict[str, object]:
        return {**entities[list(results.KEYS)].iloc[row], "reason": entry.reason}

    for row, entry in adjustments_of(compared.entities, compared.period, spec):
        if entry.exclude:
            yield about(compared.entities, row, entry) | {"kind": "exclude"}
    for group, rows in compared.groups.items() if spec.adjustments else ():
        ranked, marks, grades = (
            compared.ranked[rows],
            compared.models[group].marks,
            compared.comparisons[group].grades,
        )
        for row, entry in adjustments_of(ranked, compared.period, spec):
            if entry.points and (bonus := marks.marking.bonus) is not None:
                # Points stop at 0 and 100, so less may have been added than was given.
                each = (
                    (marks.scores - marks.computed)[row] / bonus[row]
                    if bonus[row]
                    else marks.per_point.item()
                )
                yield about(ranked, row, entry) | {
                    "kind": "points",
                    "points": entry.points,
                    "contribution": each * entry.points,
                }
            if entry.grade and grades and spec.grades:
                computed = [*spec.grades.names, None][grades.levels[row]]
                yield about(ranked, row, entry) | {
                    "kind": "grade",
                    "grade": entry.grade,
                    "computed_grade": computed,
                }


def _agreement(tested: dict[str, GroupComparison]) -> Iterator[Sequence[object]]:
    for group, each in tested.items():
        variants = each.variants
        for name, correlation, displaced in zip(
            variants.names, variants.correlations, variants.top_displaced, strict=True
        ):
            yield group, name, correlation, top_size(variants.ranks.shape[1]), 1 - displaced


def _verdict(compared: Compared, name: str, spec: Spec) -> dict[str, object]:
    """One group's row of `verdicts`."""
    group, tested = compared.models[name], compared.comparisons[name]
    ranges, data, recipe = tested.ranges, group.fitted.suitability, group.fitted.model.recipe
    lines, translated = zip(*(each.first(spec.language) for each in _reasons(tested, spec)), strict=True)
    return {
        "group_name": name,
        "verdict": tested.verdict.level,
        "reasons": "\n".join(lines),
        "translation": "\n".join(translated),
        "ranked_count": len(group.sample.values),
        "fitted_count": data.n,
        "sign_rule": recipe.sign if recipe.uses_textbook else None,
        "refits": ranges.count if ranges else 0,
        "mean_rank_range": ranges.mean_range if ranges else None,
        "firm_leaders": ranges.firm_leaders if ranges else None,
        "bartlett_p": data.bartlett_p,
        "bartlett_chi_square": data.bartlett_statistic,
        "bartlett_df": data.p * (data.p - 1) // 2,
        "cronbach_alpha": data.cronbach_alpha,
        "kmo": data.kmo,
        "score_at_60": group.marks.ends[0],
        "score_at_100": group.marks.ends[1],
        "distance_limit": compared.distance_limits.get(name),
    }


def _reasons(tested: GroupComparison, spec: Spec) -> Iterator[Words]:
    """The verdict's reasons in words, and how many of the leaders are firm."""
    ranges, variants = tested.ranges, tested.variants
    top = top_size(variants.ranks.shape[1])
    if tested.verdict.level == STABLE:
        if all(each.has_fixed_scale for each in spec.indicators.values()):
            yield REASONS["held_on_fixed_scales" if ranges else "fixed_scales_without_refits"].filled(
                refits=ranges and ranges.count
            )
        else:
            yield REASONS["held"].filled(refits=ranges.count) if ranges else REASONS["held_without_refits"]
        share, variant = max(zip(variants.top_displaced.tolist(), variants.names, strict=True))
        if share > NOTABLE_SHARE:
            yield REASONS["other_methods"].filled(variant=label_of(variant), share=share, top=top)
    for each in tested.verdict.reasons:
        figures = each.figures | {"variant": label_of(str(each.figures.get("variant")))}
        yield in_dimension(REASONS[each.code], spec.labels.get(each.dimension, "")).filled(**figures)
    if ranges and "tied_top" not in (each.code for each in tested.verdict.reasons):
        yield REASONS["firm"].filled(firm=ranges.firm_leaders, top=top)


def _sensitivity(compared: Compared) -> pd.DataFrame:
    varied = [each.sensitivity for each in compared.comparisons.values() if each.sensitivity]
    sizes = [len(each.top_chance) for each in varied]
    return results.SENSITIVITY.frame(
        **compared.ranked,
        rank=compared.scores["rank"],
        top_k=np.repeat([each.top for each in varied], sizes),
        trials=np.repeat([each.trials for each in varied], sizes),
        **{
            name: np.concatenate([getattr(each, name) for each in varied])
            for name in ("rank_low", "rank_high", "top_chance")
        },
    )


def _influence(tested: dict[str, GroupComparison], indicators: list[str]) -> Iterator[Sequence[object]]:
    choices = [*((choice, "") for choice in CHOICES), *(("indicator", name) for name in indicators)]
    for group, each in tested.items():
        if varied := each.sensitivity:
            # A choice that was never varied has no row.
            for k in np.argsort(-varied.shifts, kind="stable")[: np.isfinite(varied.shifts).sum()]:
                share = varied.variance_shares[k] if k < len(CHOICES) else np.nan
                yield group, *choices[k], varied.shifts[k], share
