"""AHP's pairwise judgements, as people write them."""

import unicodedata
from collections.abc import Sequence
from itertools import combinations
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field

from eigenrank.messages.errors import did_you_mean, listed
from eigenrank.methods import ahp
from eigenrank.spec.section import Name

# 0.33 and 0.14 are how people write 1/3 and 1/7.
_ROUNDING = 0.05


def _ratio(written: Any) -> Any:
    if not isinstance(written, str):
        return written
    text = unicodedata.normalize("NFKC", written).replace("\N{FRACTION SLASH}", "/").replace("%", "/100")
    numerator, _, denominator = text.partition("/")
    try:
        return float(numerator) / float(denominator or 1)
    except ValueError, ZeroDivisionError:
        raise ValueError(f'"{written:.40}" is not a number. Write it as 3, 1/3, 0.25 or 25%.') from None


def _as_judges(written: Any) -> Any:
    """The judgements as a list of judges, each a mapping. A matrix's rows are named #1, #2 and so on."""

    def is_matrix(each: Any) -> bool:
        return isinstance(each, list) and all(
            isinstance(row, list) and list not in map(type, row) for row in each
        )

    def by_number(matrix: Any) -> Any:
        return {f"#{i}": {f"#{j}": cell for j, cell in enumerate(row, 1)} for i, row in enumerate(matrix, 1)}

    judges = written if isinstance(written, list | tuple) and not is_matrix(written) else [written]
    return [by_number(judge) if is_matrix(judge) else judge for judge in judges]


Ratio = Annotated[float, BeforeValidator(_ratio)]
Judge = dict[Name, dict[Name, Annotated[Ratio, Field(ge=0.01, le=100)]]]
Judges = Annotated[tuple[Judge, ...], BeforeValidator(_as_judges)]


def ahp_weights(judges: Sequence[Judge], members: Sequence[str]) -> dict[str, float]:
    """Each member's weight. Raises unless every judge's comparisons are complete and consistent."""
    if len(members) > ahp.MOST_MEMBERS:
        raise ValueError(
            f"judgements: AHP compares at most {ahp.MOST_MEMBERS} members, not {len(members)}. "
            "Group them in dimensions."
        )
    matrices = np.array([_matrix_of(judge, members) for judge in judges])
    for number, matrix in enumerate(matrices, 1):
        ratio = ahp.prioritize(matrix).consistency_ratio
        if ratio > ahp.MOST_INCONSISTENCY:
            doubt = ahp.most_doubtful(matrix)
            place = f"judgements, judge {number}" if len(judges) > 1 else "judgements"
            raise ValueError(
                f"{place}: the consistency ratio is {ratio:.3f}, above {ahp.MOST_INCONSISTENCY}. "
                f"Look again at {members[doubt.first]} over {members[doubt.second]}: "
                f"it is {_as_judged(matrix[doubt.first, doubt.second])}, "
                f"and the other judgements imply {_as_judged(doubt.implied)}."
            )
    return dict(zip(members, ahp.prioritize(matrices).weights.tolist(), strict=True))


def _as_judged(ratio: float) -> str:
    return f"{ratio:.3g}" if ratio >= 1 else f"1/{1 / ratio:.3g}"


def _matrix_of(judge: Judge, members: Sequence[str]) -> NDArray[np.float64]:
    """One judge's reciprocal matrix. judge[a][b] says how many times as important as b the member a is."""
    position = {f"#{k + 1}": k for k in range(len(members))} | {name: k for k, name in enumerate(members)}
    stated = np.full((len(members), len(members)), np.nan)
    for first, row in judge.items():
        for name in (first, *row):
            if name not in position:
                raise ValueError(
                    f'judgements: "{name}" is not one of {listed(members)}.{did_you_mean(name, members)}'
                )
        for second, ratio in row.items():
            stated[position[first], position[second]] = ratio
    for i, j in np.argwhere(np.abs(stated * stated.T - 1) > _ROUNDING).tolist():
        raise ValueError(
            f"judgements: {members[i]} over {members[j]} is {stated[i, j]:.3g}, so the reverse must be "
            f"{1 / stated[i, j]:.3g}, not {stated[j, i]:.3g}. Correct one, or leave it out."
        )
    # Where both are given, the one above 1 is the exact one.
    matrix = np.where(np.isnan(stated) | (stated < stated.T), 1 / stated.T, stated)
    np.fill_diagonal(matrix, 1.0)
    pairs = combinations(range(len(members)), 2)
    if lacking := [f"{members[i]} with {members[j]}" for i, j in pairs if np.isnan(matrix[i, j])]:
        raise ValueError(
            f"judgements: compare {listed(lacking)} too, as in quality: {{cost: 3, speed: 1/2}}."
        )
    return matrix
