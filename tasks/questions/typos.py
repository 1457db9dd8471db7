"""Ask about values that look like a slipped decimal, given the entity's other periods or its other rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from eigenrank.methods import boxplot
from eigenrank.methods.arrays import Floats, Integers, map_threads, select_rows
from eigenrank.methods.ranks import MIN_ENTITIES
from eigenrank.methods.slips import find_slips
from eigenrank.methods.typos import Typo, find_typos, is_steady, may_have_typos
from eigenrank.schemas.coercion import LARGEST_NUMBER
from eigenrank.spec.aggregation import combination_rules
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.questions import Answer, Question
from eigenrank.tasks.ingested import Ingested
from eigenrank.tasks.matrices import group_slices
from eigenrank.tasks.preparation.entities import display_name, ids_and_labels
from eigenrank.tasks.preparation.prepare import Prepared, prepared_or_none


class Suspect(NamedTuple):
    """A value that looks like a typing error, by its place in the period's values."""

    row: int
    column: int
    typo: Typo


def judge_typos(source: Ingested, own: Prepared, spec: Spec) -> tuple[list[Question], list[Suspect]]:
    """The questions about typos that other periods confirm, and the values that are merely striking."""
    questions, striking = [], []
    suspects = list(_suspects(own, spec))
    nearby = [prepared_or_none(source, each, spec) for each in source.nearest(own.period) if suspects]
    names = sorted({own.names[each.column] for each in suspects})
    found = [each.values_for(own.entities, names) for each in nearby if each]
    others = np.reshape(found, (len(found), len(own.entities), len(names)))
    for row, column, typo in suspects:
        alike = others[:, :, names.index(own.names[column])]
        if typo.is_usual(alike[:, row]):
            continue
        usual = 0.0 if np.isnan(alike[:, row]).all() else float(np.nanmedian(alike[:, row]))
        correction = typo.confirmed_by(usual)
        # Noisy values do leap, or fall to a tenth, now and then.
        by_chance = correction == 10 or not typo.striking
        if correction and (not by_chance or is_steady(own.values[:, column], alike)):
            right = typo.value * correction
            evidence = f"It is about {usual:.6g} in its other periods. Is it {right:.10g}?"
            questions.append(_question(own, row, column, typo.value, evidence, right, spec))
        elif typo.striking:
            striking.append(Suspect(row, column, typo))
    return questions, striking


def _suspects(own: Prepared, spec: Spec) -> Iterator[Suspect]:
    """The values that look like typing errors beside the rest of their group.

    Only single cells are judged: a value that was worked out from several cells was never typed.
    """
    is_one_row = own.entities["source_rows"].to_numpy() <= 1
    typed = [
        j
        for j, rule in enumerate(combination_rules(spec.in_period(own.period)).values())
        if not rule.denominator
    ]
    for span in group_slices(own.entities).values():
        rows: Integers = span.start + np.flatnonzero(own.is_judged[span])
        if len(rows) >= MIN_ENTITIES and is_one_row[rows].mean() > 0.5:
            values = select_rows(own.values[span], own.is_judged[span])
            for j, typos in zip(
                typed, map_threads(_typos_among, (values[:, j] for j in typed), values.size), strict=True
            ):
                for typo in typos:
                    if is_one_row[row := int(rows[typo.row])] and not own.is_stated[row, j]:
                        yield Suspect(row, j, typo)


def _typos_among(values: Floats) -> list[Typo]:
    if not may_have_typos(values) or np.fmax.reduce(np.abs(values)) > LARGEST_NUMBER:
        return []
    found = boxplot.inspect(values)
    return find_typos(values, found.ordered, found.box) if found else []


def slip_questions(own: Prepared, spec: Spec) -> Iterator[Question]:
    """A question for each sum or mean in which one row is a power of ten off the entity's other rows."""
    rescaled = {each.indicator for each in spec.corrections if not each.entity and each.holds_in(own.period)}
    for name, combined in own.combined.items():
        totals, j = combined.totals, own.names.index(name)
        if "variance" not in totals or name in rescaled:
            continue
        for slip in find_slips(*(totals[key] for key in ("used", "tops", "variance", "lowest", "highest"))):
            value = own.values[slip.row, j]
            if own.is_judged[slip.row] and not own.is_stated[slip.row, j] and np.isfinite(value):
                right = value * (1 - (slip.value - slip.corrected) / totals["tops"][slip.row])
                evidence = (
                    f"That is one of its {totals['used'][slip.row]:,} rows, and the others are about "
                    f"{slip.usual:.6g}. Is it {slip.corrected:.10g}? All its rows would then give "
                    f"{right:.10g}."
                )
                yield _question(own, slip.row, j, slip.value, evidence, right, spec)


def _question(
    own: Prepared, row: int, column: int, value: float, evidence: str, right: float, spec: Spec
) -> Question:
    """The question of whether `value` is a typing error. If it is, the entity's value becomes `right`."""
    named, name = ids_and_labels(own.entities, [row]), own.names[column]
    (entity,), shown = named, display_name(own.entities, row)
    cell = {"entity": entity, "indicator": name, "period": own.period}
    correction = {**cell, "group": own.entities["group_name"].iloc[row], "value": float(right)}
    answers = (
        Answer.adding(
            "it is a typing error", spec, ("corrections",), correction | {"reason": "a typing error"}
        ),
        Answer.accepting("it is real", spec, **cell, value=value),
    )
    text = f'Is {value:.10g} a typing error in {name} of {spec.entity.id} "{shown}"?'
    return Question("typo", own.period, text, evidence, answers, named, (name,), value)
