"""A fitted monitor as named arrays of numbers, and back. Nothing in them can run.

The names are the stored form, whatever the fields are called. To change them, raise FORM and go on reading
the earlier forms.
"""

from collections.abc import Mapping
from operator import attrgetter

import numpy as np

from eigenrank.methods.arrays import Floats
from eigenrank.methods.series.detectors import Detector
from eigenrank.methods.series.kernel import KernelPca
from eigenrank.methods.series.lagging import Lagging
from eigenrank.methods.series.monitor import Monitor
from eigenrank.methods.series.own_limits import OwnLimits
from eigenrank.methods.series.tags import Tags
from eigenrank.tasks.series.monitor.first_form import parts_of_first_form

FORM = 3

_KERNEL = ("landmarks", "width", "axes", "centre", "eigenvalues", "retained", "usual_outside")
_OWN_LIMITS = ("mean", "deviation", "precision", "drift", "swing", "spike")
_NAMES = (
    *("step", "weights", "usual", "limits", "knee", "finest", "lagging.lags", "lagging.origin"),
    *(f"detector.{name}" for name in ("centre", "spread", "loadings", "eigenvalues", "whitening")),
    *(f"tags.{name}" for name in ("measured", "owners", "states", "reach", "inputs")),
    *(f"own_limits.{name}" for name in _OWN_LIMITS),
)


def to_arrays(monitor: Monitor) -> dict[str, Floats]:
    detector = monitor.detector
    values = {name: attrgetter(name)(monitor) for name in _NAMES} | {"either": monitor.t2_or_spe}
    if monitor.bounds is not None:
        values["bounds"] = monitor.bounds
    if detector.mapping is not None:
        values["detector.mapping"] = detector.mapping
    for prefix in ("row_kernel", "whitened_kernel"):
        if kernel := getattr(detector, prefix):
            values |= {f"detector.{prefix}.{name}": getattr(kernel, name) for name in _KERNEL}
    return {name: np.asarray(value, dtype=np.float64) for name, value in values.items()}


def from_arrays(arrays: Mapping[str, Floats], model: str, form: int) -> Monitor:
    """The monitor that was stored. Raises KeyError unless every array of this kind of `model` is there."""

    def kernel(prefix: str) -> KernelPca:
        landmarks, width, axes, centre, values, retained, outside = (
            arrays[f"detector.{prefix}.{name}"] for name in _KERNEL
        )
        return KernelPca(landmarks, float(width), axes, centre, values, int(retained), float(outside))

    if form == 2:
        # It had no inputs, and no limits on spikes.
        arrays = {
            "tags.inputs": np.zeros(0),
            "own_limits.spike": arrays["own_limits.drift"] + np.inf,
            **arrays,
        }
    if form == 1:
        tags, lagging, own_limits = parts_of_first_form(arrays)
        knee, finest = np.inf, np.zeros(0)
    else:
        measured, owners, inputs = (
            arrays[f"tags.{name}"].astype(np.intp) for name in ("measured", "owners", "inputs")
        )
        tags = Tags(measured, owners, arrays["tags.states"], arrays["tags.reach"], inputs)
        lagging = Lagging(int(arrays["lagging.lags"]), arrays["lagging.origin"])
        own_limits = OwnLimits(*(arrays[f"own_limits.{name}"] for name in _OWN_LIMITS))
        knee, finest = float(arrays["knee"]), arrays["finest"]
    t2_or_spe = bool(arrays["either"])
    is_mapped = model == "dipca" or len(tags.variables) > len(tags.measured)
    detector = Detector(
        centre=arrays["detector.centre"],
        spread=arrays["detector.spread"],
        mapping=arrays["detector.mapping"] if is_mapped else None,
        loadings=arrays["detector.loadings"],
        eigenvalues=arrays["detector.eigenvalues"],
        whitening=arrays["detector.whitening"],
        row_kernel=kernel("row_kernel") if model == "kpca" else None,
        whitened_kernel=kernel("whitened_kernel") if model == "kpca" and not t2_or_spe else None,
    )
    weights, usual, limits = arrays["weights"], arrays["usual"], arrays["limits"]
    step = float(arrays["step"])
    return Monitor(
        tags,
        lagging,
        step,
        detector,
        t2_or_spe,
        weights,
        usual,
        limits,
        knee,
        own_limits,
        finest,
        arrays.get("bounds"),
    )
