"""Choose and gather the values that one model for all periods is fitted on."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import pandas as pd

from eigenrank.messages.errors import InputError
from eigenrank.schemas.baselines import BASELINE_ROWS, Baseline
from eigenrank.schemas.fingerprints import baseline_key, fingerprint
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.stages import Ingested, Screened

T = TypeVar("T")


def key_in(period: str, spec: Spec) -> str | None:
    """Periods with the same indicators share a baseline. None if the period has its own model."""
    try:
        return None if spec.baseline == "each" else baseline_key(spec.in_period(period))
    except InputError:
        return None


def baseline_periods(source: Ingested, key: str, spec: Spec) -> list[str]:
    """The spec's period, or all that have ended; of those that have this key's indicators."""
    if spec.baseline != "pooled" and key_in(spec.baseline, spec) == key:
        return [spec.baseline]
    alike = [period for period in source.positions if key_in(period, spec) == key]
    closed = [period for period in alike if not spec.is_unfinished(period)] or alike
    return closed if spec.baseline == "pooled" else closed[:1]


@step
def pool(periods: Sequence[Screened], key: str) -> Baseline:
    """The ranked entities of screened periods, as one baseline."""
    rows = pd.concat(
        [
            each.ranked.assign(period=each.period, outlier=each.standing["outlier"][each.is_ranked])
            for each in periods
        ],
        ignore_index=True,
    ).sort_values("group_name", kind="stable")
    values = pd.concat([each.values for each in periods], ignore_index=True).take(rows.index.to_numpy())
    rows = BASELINE_ROWS.frame(**rows)
    values = values.reset_index(drop=True).sort_index(axis="columns")
    return Baseline(key, fingerprint(key, rows, values), rows, values)


def fitted_once(baseline: Baseline | None, key: object, make: Callable[[], T]) -> T:
    if baseline is None:
        return make()
    if key not in baseline.fitted:
        baseline.fitted[key] = make()
    fitted: T = baseline.fitted[key]
    return fitted
