"""Find a column that the others reproduce, such as the overall score that a table's author worked out."""

from collections.abc import Sequence

import numpy as np

from eigenrank.methods.arrays import Floats
from eigenrank.methods.summaries import rounding_of

_MOST_COLUMNS = 200
_MOST_ROWS = 2_000
# With fewer rows to spare than this, any column can be made from the others.
_SPARE_ROWS = 4
# The least share of its variance that is explained, for a sum and for a column that is named like one.
_EXACT, _CLOSE = 0.999, 0.98


def reproduced_column(
    values: Floats, is_named_overall: Sequence[bool], is_named_result: Sequence[bool]
) -> int | None:
    """Of (n, p) values with gaps, a column that is a weighted sum of two or more others, if there is one.

    It must agree to the digits that are written, with no negative weight. Where the columns can each be made
    from the rest, that leaves the whole and not its parts. One that is named like an overall score needs only
    a close fit, since its author may have reversed costs, or ranked before adding. Numbers cannot tell a
    difference from a part, so one that is named like a result, as Profit is, goes first and may subtract.
    """
    complete = values[np.isfinite(values).all(axis=1)][-_MOST_ROWS:]
    if len(complete) < _SPARE_ROWS:
        return None
    distinct = np.sort(np.unique(complete, axis=1, return_index=True)[1])
    varying = distinct[np.ptp(complete[:, distinct], axis=0) > 0]
    n, p = len(complete), len(varying)
    if not 3 <= p <= min(_MOST_COLUMNS, n - _SPARE_ROWS):
        return None
    spread = complete[:, varying].std(axis=0)
    scaled = (complete[:, varying] - complete[:, varying].mean(axis=0)) / spread
    rounding = np.array([rounding_of(complete[:, j]) for j in varying]) / spread
    # Each row of the inverse holds one column's regression on the others. The ridge keeps an exact fit
    # finite.
    inverse = np.linalg.inv(scaled.T @ scaled / n + 1e-10 * np.eye(p))
    is_named, is_result = np.array([is_named_overall, is_named_result])[:, varying]
    for j in sorted(range(p), key=lambda j: (not is_named[j], not is_result[j], -j)):
        weights = np.delete(-inverse[j] / inverse[j, j], j)
        unexplained = ((scaled[:, j] - np.delete(scaled, j, axis=1) @ weights) ** 2).sum() / (n - p)
        from_rounding = rounding[j] ** 2 + ((weights * np.delete(rounding, j)) ** 2).sum()
        has_right_signs = is_result[j] or weights.min() > -0.02
        is_sum = unexplained <= min(from_rounding + 1e-12, 1 - _EXACT) and has_right_signs
        # A small part of a result counts too, if the fit is close enough to tell it from noise.
        least = np.clip(30 * np.sqrt(unexplained), 1e-4, 0.05) if is_result[j] else 0.05
        is_close = is_named[j] and n >= p + 2 * _SPARE_ROWS
        if (is_sum or is_close) and unexplained < 1 - _CLOSE and (np.abs(weights) > least).sum() > 1:
            return int(varying[j])
    return None
