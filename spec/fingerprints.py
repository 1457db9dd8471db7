"""Short hashes that say whether two runs had the same method, baseline or inputs.

They are of the spec with its defaults filled in, so that a changed default counts as a change.
"""

import hashlib
import json
from importlib.metadata import version
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError
from eigenrank.spec.evaluation import Spec

# Raise this with any change to the results of an unchanged spec on unchanged data.
ALGORITHM_VERSION = 1

_WEIGHING = dict.fromkeys(("method", "aggregation", "weights", "judgements", "combine"), True)
_METHOD = {
    **_WEIGHING,
    **dict.fromkeys(("scaling", "skew", "baseline"), True),
    "indicators": {"__all__": {"direction", "reciprocal", "target", "interval", "denominator"}},
    "dimensions": {"__all__": {"members", *_WEIGHING}},
    "pca": {"components", "sign", "denominator"},
}
_SCREENING = {
    **dict.fromkeys(("baseline", "group", "aggregate", "missing", "outliers"), True),
    "indicators": {"__all__": {"gate", "aggregate", "denominator"}},
}


def fingerprint(facts: object, *frames: pd.DataFrame) -> str:
    """Of anything that JSON can hold, and of frames of text and numbers."""
    digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode())
    for name, column in chain.from_iterable(frame.items() for frame in frames):
        digest.update(f"{name}:{len(column)}".encode())
        if column.dtype == "str":
            digest.update("\0".join(column.fillna("").tolist()).encode())
        else:
            digest.update(np.ascontiguousarray(column.to_numpy(np.float64)).data)
    return digest.hexdigest()[:24]


def run_fingerprint(spec: Spec, baseline_id: str | None, *inputs: pd.DataFrame) -> str:
    """Equal for runs that must give the same results."""
    choices = spec.model_dump(mode="json", exclude={"source", "warehouse", "schedule", "dask", "report"})
    return fingerprint([choices, baseline_id, ALGORITHM_VERSION, version("eigenrank")], *inputs)


def method_key(spec: Spec, period: str) -> str:
    """Equal for periods whose ranks can be compared."""
    return _key(spec, period, _METHOD)


def baseline_key(spec: Spec, period: str) -> str:
    """Equal for periods that share a baseline. Empty if the period has a model of its own."""
    return "" if spec.baseline == "each" else _key(spec, period, _SCREENING)


def _key(spec: Spec, period: str, included: Any) -> str:
    try:
        return fingerprint(spec.in_period(period).model_dump(mode="json", include=included))
    except InputError:
        return ""
