"""What a fitted monitor says of the plant, as rows for the views: its variables and its components."""

from collections import Counter

import numpy as np
import pandas as pd

from eigenrank.methods.series.monitor import Monitor
from eigenrank.schemas.monitors import MONITOR_COMPONENTS, MONITOR_LOADINGS, MONITOR_TAGS

_MOST_LOADED = 10


def model_tables(monitor: Monitor, variables: list[str], version: int) -> dict[str, pd.DataFrame]:
    tags, own, detector = monitor.tags, monitor.own_limits, monitor.detector
    m = len(tags.measured)
    figures = zip(
        own.mean, own.deviation, monitor.detectable_steps, own.drift * own.deviation[:m], strict=False
    )
    described: dict[int, tuple[object, ...]] = {
        j: ("measurement", *each) for j, each in zip(tags.measured.tolist(), figures, strict=True)
    }
    for j, states in Counter(tags.owners.tolist()).items():
        described[j] = ("state" if states > 1 else "constant", *[np.nan] * 4)
    described |= dict.fromkeys(tags.inputs.tolist(), ("input", *[np.nan] * 4))
    eigenvalues = detector.eigenvalues[detector.eigenvalues > 0]
    numbers = np.arange(1, len(eigenvalues) + 1)
    loadings = detector.loadings[:, :_MOST_LOADED].T
    component, place = np.indices(loadings.shape).reshape(2, -1)
    return {
        MONITOR_TAGS.name: MONITOR_TAGS.from_rows(
            (version, variables[j], *described[j]) for j in sorted(described)
        ),
        MONITOR_COMPONENTS.name: MONITOR_COMPONENTS.frame(
            model_version=version,
            component=numbers,
            eigenvalue=eigenvalues,
            share=eigenvalues / eigenvalues.sum(),
            retained=numbers <= detector.loadings.shape[1],
        ),
        MONITOR_LOADINGS.name: MONITOR_LOADINGS.frame(
            model_version=version,
            component=component + 1,
            variable=[variables[j] for j in tags.measured[place % m]],
            lag=place // m,
            loading=loadings.ravel(),
        ),
    }
