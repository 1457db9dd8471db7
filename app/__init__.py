"""Rank entities on many indicators with PCA, and defend every number."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from eigenrank.messages.errors import EigenrankError, InputError, SpecError, WarehouseError

if TYPE_CHECKING:
    from eigenrank.api import Evaluation, IncompleteEvaluationError, evaluate
    from eigenrank.checking import Checked, check
    from eigenrank.comparing import diff
    from eigenrank.drafting import Draft, init
    from eigenrank.series_api import Factors, MonitorModel, acknowledge, find_factors, fit_monitor
    from eigenrank.step_api import StepFrames, orient, score, screen

__all__ = [
    "Checked",
    "Draft",
    "EigenrankError",
    "Evaluation",
    "Factors",
    "IncompleteEvaluationError",
    "InputError",
    "MonitorModel",
    "SpecError",
    "StepFrames",
    "WarehouseError",
    "acknowledge",
    "check",
    "diff",
    "evaluate",
    "find_factors",
    "fit_monitor",
    "init",
    "orient",
    "score",
    "screen",
]

# Prefect reports usage from the moment that it is imported, unless told not to.
if os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false").lower() not in ("1", "true"):
    os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")


def __getattr__(name: str) -> Any:
    """Import the API on first use, so that `eigenrank --help` need not wait for pandas and Prefect."""
    if name in __all__:
        for module in ("api", "checking", "comparing", "step_api", "series_api", "drafting"):
            if found := getattr(import_module(f"eigenrank.{module}"), name, None):
                return found
    raise AttributeError(f"module 'eigenrank' has no attribute {name!r}")
