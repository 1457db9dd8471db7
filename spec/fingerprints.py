"""Short hashes that say whether two runs had the same method, baseline or inputs.

They are of the spec with its defaults filled in, so that a changed default counts as a change.
"""

import hashlib
import json
from importlib.metadata import version
from itertools import chain, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.job import Job

# Raise this with any change to the results of an unchanged spec on unchanged data.
ALGORITHM_VERSION = 3

_WEIGHING = dict.fromkeys(("method", "aggregation", "weights", "judgements", "combine"), True)
_ORIENTATION = ("direction", "reciprocal", "target", "interval")
_TREATMENTS = ("goalposts", "points", "transform", "winsorize")
_DERIVATION = ("column", "aggregate", "weight_by", "denominator", "ratings")
_METHOD = {
    **_WEIGHING,
    **dict.fromkeys(("columns", "aggregate", "scaling", "costs", "skew", "cap", "baseline"), True),
    "indicators": {"__all__": {*_ORIENTATION, *_DERIVATION, *_TREATMENTS}},
    "dimensions": {"__all__": {"members", *_WEIGHING}},
    "pca": {"formula", "components", "sign", "denominator"},
}
# A baseline outlasts a change to these keys. After a change to any other, it is gathered again.
_NOT_SCREENING = {
    **_WEIGHING,
    **dict.fromkeys(
        ("name", "warehouse", "publish_to", "schedule", "language", "report", "dask", "dimensions"), True
    ),
    **dict.fromkeys(("scaling", "costs", "skew", "cap", "pca", "robustness", "sensitivity"), True),
    **dict.fromkeys(("themes", "coupling", "expectations"), True),
    **dict.fromkeys(("adjustments", "decimals", "category", "grades", "scorecards", "title"), True),
    "indicators": {
        "__all__": {
            *_ORIENTATION,
            *_TREATMENTS,
            "basis",
            "label",
            "unit",
            "trade_off",
            "missing_values",
            "range",
        }
    },
    # `recall` passes over a baseline that has a skipped period.
    "period": {"skip"},
    "gates": {"__all__": {"missing_values"}},
    # These answer questions, often about a new period. If one changes the baseline's own periods, a run asks.
    **dict.fromkeys(("accept", "corrections", "missing_values", "summaries", "aliases"), True),
}


def fingerprint(facts: object, *frames: pd.DataFrame) -> str:
    """A short hash of anything that JSON can hold, and of frames of text and numbers."""
    digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode())
    for name, column in chain.from_iterable(frame.items() for frame in frames):
        digest.update(f"{name}:{len(column)}".encode())
        if column.dtype == "str":
            digest.update("\0".join(column.fillna("").tolist()).encode())
        else:
            digest.update(np.ascontiguousarray(column.to_numpy(np.float64)).data)
    return digest.hexdigest()[:24]


def run_fingerprint(spec: Spec, period: str, baseline_id: str | None, *inputs: pd.DataFrame) -> str:
    """A hash that is equal for runs that must give the same results.

    The spec's entries for other periods have no part in it.
    """
    own = {
        key: tuple(each for each in entries if each.holds_in(period)) for key, entries in spec.entries.items()
    }
    choices = spec.model_copy(update=own).model_dump(
        mode="json", exclude={"source", "warehouse", "schedule", "dask", "report", "publish_to", "scorecards"}
    )
    return fingerprint([choices, baseline_id, ALGORITHM_VERSION, version("eigenrank")], *inputs)


def spec_identity(spec: Job) -> str | None:
    """Two hashes that tell specs of one name apart: of the file's place, and of its contents.

    The place is relative to the warehouse, so that a project can be moved.
    """
    if not spec.place:
        return None

    def beside(path: Path) -> list[str]:
        own, home = path.resolve().parts, spec.warehouse.resolve().parent.parts
        shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(own, home, strict=False))))
        return list(own[shared:])

    source = spec.source and not spec.source.url_env and beside(spec.source.path)
    return f"{fingerprint(beside(spec.place))} {fingerprint([spec.as_stored(), source])}"


def method_key(spec: Spec, period: str) -> str:
    """A hash of the method, which is equal for periods whose ranks can be compared."""
    choices = _choices(spec, period, include=_METHOD)
    return fingerprint(choices) if choices else ""


def baseline_key(spec: Spec, period: str) -> str:
    """A hash that is equal for periods that share a baseline, or "" if each has a model of its own."""
    if spec.baseline == "each" or not (choices := _choices(spec.portable(), period, exclude=_NOT_SCREENING)):
        return ""
    return fingerprint(choices | {"exclude": sorted(spec.exclude)})


def _choices(spec: Spec, period: str, **selection: Any) -> dict[str, Any]:
    try:
        return spec.in_period(period).model_dump(mode="json", **selection)
    except InputError:
        return {}
