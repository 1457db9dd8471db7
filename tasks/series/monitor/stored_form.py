"""A fitted monitor as named arrays of numbers, and back. Nothing in them can run.

The names are the stored form, whatever the fields are called. To change them, raise FORM and migrate.
"""

from collections.abc import Mapping
from operator import attrgetter

import numpy as np

from eigenrank.methods.arrays import Floats
from eigenrank.methods.series.detectors import Detector
from eigenrank.methods.series.drift_limit import DriftLimit
from eigenrank.methods.series.kernel import KernelPca
from eigenrank.methods.series.lagging import Lagging
from eigenrank.methods.series.monitor import Monitor

FORM = 1

_KERNEL = ("landmarks", "width", "axes", "centre", "eigenvalues", "retained", "usual_outside")
# Each stored name, with the field that it holds.
_NAMES = {
    **{name: name for name in ("step", "weights", "usual", "limits")},
    **{f"lagging.{name}": f"lagging.{name}" for name in ("lags", "origin", "drifting")},
    **{
        f"detector.{name}": f"detector.{name}"
        for name in ("centre", "spread", "loadings", "eigenvalues", "whitening")
    },
    "either": "t2_or_spe",
}


def to_arrays(monitor: Monitor) -> dict[str, Floats]:
    detector = monitor.detector
    values = {name: attrgetter(source)(monitor) for name, source in _NAMES.items()}
    if detector.mapping is not None:
        values["detector.mapping"] = detector.mapping
    for prefix, kernel in (
        ("row_kernel", detector.row_kernel),
        ("whitened_kernel", detector.whitened_kernel),
    ):
        values |= {f"detector.{prefix}.{name}": getattr(kernel, name) for name in _KERNEL if kernel}
    if limit := monitor.drift_limit:
        values |= {
            "leash.middle": limit.middle,
            "leash.width": limit.width,
            "leash.first": limit.first,
            "leash.last": limit.last,
        }
    return {name: np.asarray(value, dtype=np.float64) for name, value in values.items()}


def from_arrays(arrays: Mapping[str, Floats], model: str) -> Monitor:
    """The monitor that was stored. Raises KeyError unless every array of this kind of `model` is there."""

    def kernel(prefix: str) -> KernelPca:
        landmarks, width, axes, centre, values, retained, outside = (
            arrays[f"detector.{prefix}.{name}"] for name in _KERNEL
        )
        return KernelPca(landmarks, float(width), axes, centre, values, int(retained), float(outside))

    t2_or_spe, drifting = bool(arrays["either"]), arrays["lagging.drifting"].astype(bool)
    detector = Detector(
        centre=arrays["detector.centre"],
        spread=arrays["detector.spread"],
        mapping=arrays["detector.mapping"] if model == "dipca" else None,
        loadings=arrays["detector.loadings"],
        eigenvalues=arrays["detector.eigenvalues"],
        whitening=arrays["detector.whitening"],
        row_kernel=kernel("row_kernel") if model == "kpca" else None,
        whitened_kernel=kernel("whitened_kernel") if model == "kpca" and not t2_or_spe else None,
    )
    limit = None
    if drifting.any():
        first, last = float(arrays["leash.first"]), float(arrays["leash.last"])
        limit = DriftLimit(arrays["leash.middle"], arrays["leash.width"], first, last)
    lagging = Lagging(int(arrays["lagging.lags"]), arrays["lagging.origin"], drifting)
    weights, usual, limits = arrays["weights"], arrays["usual"], arrays["limits"]
    return Monitor(lagging, float(arrays["step"]), detector, t2_or_spe, weights, usual, limits, limit)
