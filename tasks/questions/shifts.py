"""Ask whether a whole column has changed its unit, or changed places with another."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product
from typing import Any

import numpy as np

from eigenrank.messages.errors import listed
from eigenrank.methods.arrays import Floats
from eigenrank.methods.shifts import Shift, against_the_majority, find_shift
from eigenrank.spec.aggregation import combination_rules
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.questions import Answer, Question
from eigenrank.tasks.ingested import ALL_PERIODS, Ingested, periods_looked_at
from eigenrank.tasks.preparation.prepare import Prepared, prepared_or_none

# A period is compared with so many on each side, so that a long history does not slow down each new run.
_REACH = 24


def shift_questions(source: Ingested, spec: Spec) -> list[Question]:
    """The questions about units and swaps, for all periods read. Periods unlike the majority are in doubt."""
    return source.memo.remember("shifts", ALL_PERIODS, spec, lambda: list(_questions(source, spec)))


def _questions(source: Ingested, spec: Spec) -> Iterator[Question]:
    # A sum over a part of a period would pass for another unit.
    whole = [each for each in _compared(source, spec) if source.is_whole(each, spec)]
    periods = [found for each in whole if len(whole) > 1 and (found := prepared_or_none(source, each, spec))]
    if len(periods) < 2:
        return
    names = list(combination_rules(spec))
    steps = [_step(before, after, names, spec) for before, after in pairwise(periods)]
    shifts = against_the_majority(steps, lambda j: _misfits(names[j], periods, spec))
    swaps, units = defaultdict(list), defaultdict(list)
    for period, (places, powers) in zip(periods, shifts, strict=True):
        if moved := tuple((names[j], names[place]) for j, place in enumerate(places) if place != j):
            swaps[moved].append(period)
        for j in np.flatnonzero(powers) if not moved else ():
            units[names[j], float(powers[j])].append(period)
    asked = [(_swap_question(dict(moved), odd, periods, spec), odd) for moved, odd in swaps.items()]
    asked += [(_unit_question(name, power, odd, periods, spec), odd) for (name, power), odd in units.items()]
    for question, odd in asked:
        yield from (replace(question, period=each.period) for each in odd)


def _compared(source: Ingested, spec: Spec) -> list[str]:
    """The periods to compare: those near an evaluated one, or all of them if a baseline may rest on any."""
    periods = list(source.positions)
    if spec.baseline != "each":
        return periods
    near = periods_looked_at(periods, set(source.periods), spec, _REACH)
    return [each for each in periods if each in near]


def _step(before: Prepared, after: Prepared, names: list[str], spec: Spec) -> Shift:
    """The shift from one period to the next, less what the spec accepts as real in either."""
    entities = after.entities if after.is_judged.all() else after.entities[after.is_judged]
    places, powers = find_shift(*(each.values_for(entities, names) for each in (before, after)))
    own = np.arange(len(names))

    def is_accepted(columns: list[str]) -> bool:
        periods = (before.period, after.period)
        return any(entry.covers(period, (), columns, math.nan) for entry in spec.accept for period in periods)

    if (places != own).any() and is_accepted([names[j] for j in own[places != own]]):
        places = own
    for j in np.flatnonzero(powers):
        powers[j] *= not is_accepted([names[j]])
    return Shift(places, powers)


def _median(period: Prepared, name: str) -> float:
    """The median of a column's values in a period, or NaN if it has none."""
    values = period.values_for(period.entities, [name])
    return math.nan if np.isnan(values).all() else float(np.nanmedian(values))


def _misfits(name: str, periods: list[Prepared], spec: Spec) -> Floats:
    """How many powers of ten lie between each period's median and the spec's goalposts, gate and the like."""
    stated = spec.indicators[name].thresholds if name in spec.indicators else []
    if not any(stated):
        return np.zeros(len(periods))
    with np.errstate(divide="ignore"):
        sizes = np.abs([_median(each, name) for each in periods]) / np.abs(stated).mean()
        return np.asarray(np.abs(np.log10(sizes)))


def _medians(names: list[str], odd: list[Prepared], periods: list[Prepared]) -> str:
    """Sentences that give the columns' medians in the first odd period, and in the nearest usual one."""
    labels = [each.period for each in periods]
    others = [k for k, label in enumerate(labels) if label not in {each.period for each in odd}]
    nearest = periods[min(others, key=lambda k: abs(k - labels.index(odd[0].period)))]

    def median(period: Prepared, name: str) -> str:
        value = _median(period, name)
        return f"{'none' if math.isnan(value) else format(value, '.4g')} in {period.period}"

    return " ".join(
        f"The median of {name} is {median(odd[0], name)}, and {median(nearest, name)}." for name in names
    )


def _correcting(meaning: str, spec: Spec, corrections: list[dict[str, Any]]) -> Answer:
    """The answer that adds these corrections of whole columns, unless the spec has one of them already."""
    for new, old in product(corrections, spec.corrections):
        if not old.entity and old.indicator == new["indicator"] and any(map(old.holds_in, new["period"])):
            advice = f"The spec corrects {old.indicator} in that period already. Change or remove that entry."
            return Answer(meaning, advice)
    return Answer.adding(meaning, spec, ("corrections",), *corrections)


def _swap_question(
    found_in: dict[str, str], odd: list[Prepared], periods: list[Prepared], spec: Spec
) -> Question:
    """The question of whether columns are swapped in the `odd` periods.

    `found_in` gives, for each indicator, the column that seems to have its values.
    """
    names, labels = list(found_in), [each.period for each in odd]
    corrections = [
        {"indicator": name, "period": labels, "taken_from": column, "reason": "the columns were swapped"}
        for name, column in found_in.items()
    ]
    answers = (
        _correcting("they are swapped", spec, corrections),
        Answer.accepting("the values are real", spec, indicator=names[0], period=labels),
    )
    text = f"Have the columns {listed(names[:-1])} and {names[-1]} been swapped?"
    evidence = (
        f"Entity by entity, each is like another's values in the other periods. "
        f"{_medians(names[:4], odd, periods)}"
    )
    return Question("swap", "", text, evidence, answers, indicators=tuple(names))


def _unit_question(
    name: str, power: float, odd: list[Prepared], periods: list[Prepared], spec: Spec
) -> Question:
    """The question of whether a column has another unit in the `odd` periods, by a factor of 10^power."""
    labels, times = [each.period for each in odd], float(f"{10**-power:.3g}")
    correction = {
        "indicator": name,
        "period": labels,
        "times": times,
        "reason": "the source has another unit",
    }
    answers = (
        _correcting("its unit has changed", spec, [correction]),
        Answer.accepting("the change is real", spec, indicator=name, period=labels),
    )
    size = (
        f"{10 ** abs(power):,.{0 if power.is_integer() else 1}f} times as {'large' if power > 0 else 'small'}"
    )
    evidence = f"Nearly every value is about {size} as in the other periods. {_medians([name], odd, periods)}"
    # Only a power of ten says what the right factor is.
    ordered = answers if power.is_integer() else answers[::-1]
    return Question("unit", "", f"Has {name} changed its unit?", evidence, ordered, indicators=(name,))
