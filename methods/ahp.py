"""The analytic hierarchy process: weights from pairwise judgements, and how consistent those are."""

from dataclasses import dataclass

import numpy as np

from eigenrank.methods.arrays import Floats

MOST_INCONSISTENCY = 0.1
# Saaty's mean consistency index of random judgements, for 3 to 15 members.
_RANDOM_INDEX = (0.58, 0.90, 1.12, 1.24, 1.32, 1.41, 1.45, 1.49, 1.51, 1.53, 1.56, 1.57, 1.59)
MOST_MEMBERS = 2 + len(_RANDOM_INDEX)


@dataclass(frozen=True)
class Priorities:
    """The weights that pairwise judgements give, and Saaty's consistency ratio of those judgements."""

    weights: Floats
    consistency_ratio: float


@dataclass(frozen=True)
class DoubtfulJudgement:
    """A judgement of member `first` over member `second`, and the ratio that the others imply."""

    first: int
    second: int
    implied: float


def prioritize(judgements: Floats) -> Priorities:
    """The priorities of a (k, k) reciprocal matrix. A stack of matrices is merged by geometric mean."""
    k = judgements.shape[-1]
    eigenvalues, eigenvectors = np.linalg.eig(np.exp(np.log(judgements).reshape(-1, k, k).mean(axis=0)))
    principal = eigenvalues.real.argmax()
    weights = eigenvectors[:, principal].real
    ratio = (eigenvalues[principal].real - k) / (k - 1) / _RANDOM_INDEX[k - 3] if k > 2 else 0.0
    return Priorities(weights / weights.sum(), max(float(ratio), 0.0))


def most_doubtful(judgements: Floats) -> DoubtfulJudgement:
    """The judgement furthest from the geometric mean of its indirect comparisons."""
    logs = np.log(judgements)
    k = len(judgements)
    totals = logs.sum(axis=1)
    implied = (totals[:, None] - totals - 2 * logs) / (k - 2)
    # In a triangle all three are equally far, so the strongest claim is the one named.
    distance = np.abs(logs - implied) + 1e-9 * logs
    first, second = np.unravel_index(distance.argmax(), distance.shape)
    return DoubtfulJudgement(int(first), int(second), float(np.exp(implied[first, second])))
