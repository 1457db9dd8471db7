"""Rank entities on many indicators with PCA, and defend every number."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from eigenrank.messages.errors import EigenrankError, InputError, SpecError, WarehouseError

if TYPE_CHECKING:
    from eigenrank.api import Evaluation, IncompleteEvaluationError, evaluate
    from eigenrank.checking import Checked, check
    from eigenrank.comparing import diff
    from eigenrank.deciding import Decision, lock, restore, unlock, withdraw
    from eigenrank.drafting import Draft, init
    from eigenrank.explaining import Explanation, explain
    from eigenrank.reporting import Scorecards, data_docs, report, scorecards
    from eigenrank.series_api import Factors, MonitorModel, acknowledge, find_factors, fit_monitor
    from eigenrank.step_api import StepFrames, orient, score, screen
    from eigenrank.upkeep import export, prune, runs, upgrade, verify

__all__ = [
    "Checked",
    "Decision",
    "Draft",
    "EigenrankError",
    "Evaluation",
    "Explanation",
    "Factors",
    "IncompleteEvaluationError",
    "InputError",
    "MonitorModel",
    "Scorecards",
    "SpecError",
    "StepFrames",
    "WarehouseError",
    "acknowledge",
    "check",
    "data_docs",
    "diff",
    "evaluate",
    "explain",
    "export",
    "find_factors",
    "fit_monitor",
    "init",
    "lock",
    "orient",
    "prune",
    "report",
    "restore",
    "runs",
    "score",
    "scorecards",
    "screen",
    "unlock",
    "upgrade",
    "verify",
    "withdraw",
]

# Each name is imported from its own module alone, since some modules take seconds to import.
_NAMES_BY_MODULE = {
    "api": ("Evaluation", "IncompleteEvaluationError", "evaluate"),
    "checking": ("Checked", "check"),
    "comparing": ("diff",),
    "deciding": ("Decision", "lock", "restore", "unlock", "withdraw"),
    "drafting": ("Draft", "init"),
    "explaining": ("Explanation", "explain"),
    "reporting": ("Scorecards", "data_docs", "report", "scorecards"),
    "series_api": ("Factors", "MonitorModel", "acknowledge", "find_factors", "fit_monitor"),
    "step_api": ("StepFrames", "orient", "score", "screen"),
    "upkeep": ("export", "prune", "runs", "upgrade", "verify"),
}

# Prefect reports usage from the moment that it is imported, unless told not to.
if os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false").lower() not in ("1", "true"):
    os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")


def __getattr__(name: str) -> Any:
    """Import the API on first use, so that `eigenrank --help` need not wait for pandas and Prefect."""
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(import_module(f"eigenrank.{module}"), name)
    raise AttributeError(f"module 'eigenrank' has no attribute {name!r}")


def __dir__() -> list[str]:
    """Let a notebook complete the names that have not been imported yet."""
    return sorted({*globals(), *__all__})
