"""Unusual combinations of values, looked for in the indicators' own units."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from eigenrank.methods.arrays import Floats, fill_columns
from eigenrank.methods.boxplot import Box
from eigenrank.methods.mahalanobis import ROWS_PER_INDICATOR, Outliers, find_outliers


def unusual_combinations(values: Floats, boxes: Mapping[int, Box], names: Sequence[str]) -> Outliers | None:
    """The multivariate outliers among (n, p) values without gaps, judged on the columns that have a box.

    It is None if there are too few rows to judge. Given the p `names`, row order cannot change the result.
    """
    columns = list(boxes)
    if not columns or len(values) < ROWS_PER_INDICATOR * len(columns):
        return None
    symmetric = fill_columns(
        (len(values), len(columns)), lambda k, out: boxes[columns[k]].symmetrize(values[:, columns[k]], out)
    )
    found = find_outliers(symmetric, [names[j] for j in columns if names])
    return replace(found, causes=[[columns[cause] for cause in each] for each in found.causes])
