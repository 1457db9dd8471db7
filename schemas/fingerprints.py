"""Short hashes that say whether two runs had the same method, baseline or inputs."""

import hashlib
import json

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from eigenrank.schemas.text import TEXT, to_arrow
from eigenrank.spec.evaluation import Spec

_WEIGHING = dict.fromkeys(("method", "aggregation", "weights", "judgements", "combine"), True)


def fingerprint(facts: object, *frames: pd.DataFrame) -> str:
    digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode())
    for frame in frames:
        for name, column in frame.items():
            digest.update(f"{name}:{len(column)}".encode())
            if column.dtype == TEXT:
                text = pc.fill_null(to_arrow(column), "").combine_chunks()
                digest.update(pc.binary_length(text).to_numpy())
                offsets = np.frombuffer(text.buffers()[1], np.int64)
                digest.update(text.buffers()[2][offsets[text.offset] : offsets[text.offset + len(text)]])
            else:
                digest.update(np.ascontiguousarray(column.to_numpy(np.float64)).data)
    return digest.hexdigest()[:24]


def method_key(spec: Spec) -> str:
    """Equal for specs, each for one period, whose ranks can be compared."""
    included = {
        **_WEIGHING,
        **dict.fromkeys(("scaling", "skew", "baseline"), True),
        "indicators": {"__all__": {"direction", "reciprocal", "target", "interval", "denominator"}},
        "dimensions": {"__all__": {"members", *_WEIGHING}},
        "pca": {"components", "sign", "denominator"},
    }
    return fingerprint(spec.model_dump(mode="json", include=included, exclude_defaults=True))  # type: ignore[arg-type]


def baseline_key(spec: Spec) -> str:
    """Equal for specs, each for one period, that would screen the same values into a baseline."""
    included = {
        **dict.fromkeys(("baseline", "group", "aggregate", "missing", "outliers"), True),
        "indicators": {"__all__": {"gate", "aggregate", "denominator"}},
    }
    return fingerprint(spec.model_dump(mode="json", include=included, exclude_defaults=True))  # type: ignore[arg-type]
