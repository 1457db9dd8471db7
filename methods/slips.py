"""A slipped decimal in one of the rows that an entity's sum or mean is made of."""

from typing import NamedTuple

import numpy as np

from eigenrank.methods.arrays import Floats, Integers

_FEWEST_OTHER_ROWS = 3
# Corrected, the row is within this factor of the mean of the others.
_CONFIRMATION = 2.0
# By the size of a slip, how far the other rows may vary around their mean. Real rows leap tenfold now and
# then, and a month with next to nothing is common, so those need steadier rows beside them.
_STEADINESS = {1000.0: 0.5, 100.0: 0.5, 10.0: 0.15, 0.01: 0.15, 0.001: 0.15}


class Slip(NamedTuple):
    """A source row whose `value` is a power of ten off the `usual` value of the entity's other rows.

    `row` is the entity's position, not the source row's.
    """

    row: int
    value: float
    corrected: float
    usual: float


def find_slips(
    counts: Integers, sums: Floats, variances: Floats, lowest: Floats, highest: Floats
) -> list[Slip]:
    """Find slipped decimals from the (n,) statistics of each entity's source rows.

    A leap that many entities share is seasonal, and is not reported.
    """
    slips = []
    with np.errstate(all="ignore"):
        variation = np.sqrt(variances) / np.abs(sums / counts)
        for size, steadiness in _STEADINESS.items():
            values = highest if size > 1 else lowest
            usual = (sums - values) / (counts - 1)
            squares = counts * variances - (values - usual) ** 2 * (counts - 1) / counts
            leap = values / usual
            fits = (
                (counts > _FEWEST_OTHER_ROWS)
                & (lowest > 0)
                & (squares / (counts - 1) < (steadiness * usual) ** 2)
            )
            rows = np.flatnonzero(fits & (np.abs(np.log(leap / size)) < np.log(_CONFIRMATION)))
            leaping = np.count_nonzero(leap > size / 3 if size > 1 else leap < size * 3)
            # Where most entities' rows vary widely, a few that are alike are so by chance.
            if (
                len(rows)
                and leaping <= 2 + len(counts) // 20
                and _is_steady(variation, counts, rows, steadiness)
            ):
                slips += [
                    Slip(int(row), float(values[row]), float(values[row] / size), float(usual[row]))
                    for row in rows
                ]
    return slips


def _is_steady(variation: Floats, counts: Integers, suspects: Integers, steadiness: float) -> bool:
    """Whether the rows of the entities that are not suspect typically vary little."""
    others = np.delete(variation, suspects)[np.delete(counts, suspects) > _FEWEST_OTHER_ROWS]
    others = others[np.isfinite(others)]
    return not len(others) or bool(np.median(others) < 2 * steadiness)
