"""A monitor as named arrays of numbers, and back. Nothing in them can run."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, get_args, get_type_hints

import numpy as np

from eigenrank.methods.arrays import Flags, Floats


def to_arrays(fitted: Any, prefix: str = "") -> Iterator[tuple[str, Floats]]:
    for field in fields(fitted):
        value = getattr(fitted, field.name)
        if is_dataclass(value):
            yield from to_arrays(value, f"{prefix}{field.name}.")
        elif value is not None:
            yield (prefix + field.name).replace("drift_limit", "leash"), np.asarray(value, dtype=np.float64)


def from_arrays(kind: Any, arrays: Mapping[str, Floats], prefix: str = "") -> Any:
    def restore(name: str, hint: Any) -> Any:
        if name in arrays:
            return (
                hint(arrays[name])
                if hint in (int, float, bool)
                else arrays[name].astype(bool if hint == Flags else float)
            )
        if not any(key.startswith(f"{name}.") for key in arrays):
            return None
        return from_arrays(hint if is_dataclass(hint) else get_args(hint)[0], arrays, f"{name}.")

    return kind(
        **{
            name: restore((prefix + name).replace("drift_limit", "leash"), hint)
            for name, hint in get_type_hints(kind).items()
        }
    )
