"""One model for all periods: gather the values that it is fitted on, and fit it."""

from collections.abc import Sequence

import pandas as pd

from eigenrank.messages.errors import InputError
from eigenrank.methods.group_fit import GroupFit
from eigenrank.methods.orientation import fit_orientation
from eigenrank.schemas.baselines import BASELINE_ROWS, Baseline
from eigenrank.schemas.coercion import SMALLEST_NUMBER
from eigenrank.schemas.contract import check_numbers
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.fingerprints import baseline_key, fingerprint
from eigenrank.spec.recipe import directions_of, recipe_for
from eigenrank.tasks.comparison.compare import fit_alternatives
from eigenrank.tasks.ingested import Ingested
from eigenrank.tasks.matrices import group_slices, to_matrix
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.stages import FittedBaseline, Screened


def baseline_periods(source: Ingested, key: str, spec: Spec) -> list[str]:
    """The periods to fit a baseline on, among those whose indicators match its `key`.

    A pooled baseline takes all the whole ones. Otherwise it is the period that the spec names, or the first
    whole one if that period has other indicators.
    """
    if spec.baseline != "pooled" and baseline_key(spec, spec.baseline) == key:
        return [spec.baseline]
    alike = [period for period in source.positions if baseline_key(spec, period) == key]
    closed = (
        [each for each in alike if source.is_whole(each, spec)] or source.complete_among(alike, spec) or alike
    )
    return closed if spec.baseline == "pooled" else closed[:1]


@step
def pool(periods: Sequence[Screened], key: str | None = None, left_out: Sequence[str] = ()) -> Baseline:
    """Gather the ranked entities of screened periods into one baseline.

    Args:
        periods: Results of `screen`, which have the same indicators.
        key: The key under which `recall` finds the published baseline. By default, that of their spec.
        left_out: The periods that belong in it, but could not be screened.
    Returns:
        The baseline, for `orient` or `fit_baseline`.
    """
    key = key or periods[0].baseline_key
    parts = [each.ranked.assign(period=each.period, outlier=each.standing["outlier"]) for each in periods]
    rows = pd.concat(parts, ignore_index=True).sort_values("group_name", kind="stable")
    values = pd.concat([each.values for each in periods], ignore_index=True).take(rows.index.to_numpy())
    rows = BASELINE_ROWS.frame(**rows)
    values = values.reset_index(drop=True).sort_index(axis="columns")
    return Baseline(key, fingerprint([key, *left_out], rows, values), rows, values, tuple(left_out))


@step
def fit_baseline(baseline: Baseline, spec: Spec) -> FittedBaseline:
    """Fit each group's orientation, model, variants and refits on a baseline.

    `orient` would do so for each period. Doing it once keeps the cost of a period from growing with the pool.

    Args:
        baseline: The result of `pool`.
    Returns:
        The fits, for `orient`.
    Raises:
        InputError: A value has no reciprocal or log, or the draws are past their limit.
    """
    period = baseline.rows["period"].iloc[0]
    own = spec.in_period(period)
    check_numbers(baseline.values, own.indicators, len(baseline.rows))
    values, outliers = to_matrix(baseline.values, own.indicators), baseline.rows["outlier"].to_numpy()
    for name, indicator in own.indicators.items():
        if indicator.least is not None and baseline.values[name].min() - indicator.least < SMALLEST_NUMBER:
            raise InputError(
                f"The baseline has a value of {name} that has no reciprocal or log. Remove that key."
            )
    orientations, fits = {}, {}
    for group, rows in group_slices(baseline.rows).items():
        orientations[group] = fit_orientation(values[rows], directions_of(own), spec.skew)
        fits[group] = GroupFit.of(
            orientations[group].apply(values[rows]), outliers[rows], recipe_for(spec, period)
        )
    alternatives = {
        group: fit_alternatives(each, orientations[group], 0, own, "The baseline")
        for group, each in fits.items()
    }
    return FittedBaseline(baseline, spec, orientations, fits, alternatives)


def as_fitted(baseline: FittedBaseline | Baseline | None, spec: Spec) -> FittedBaseline | None:
    """The baseline, fitted under this spec."""
    if isinstance(baseline, FittedBaseline):
        return baseline if baseline.spec == spec else fit_baseline(baseline.baseline, spec)
    return fit_baseline(baseline, spec) if baseline else None
