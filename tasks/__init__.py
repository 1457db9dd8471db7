"""The steps of an evaluation, each a Prefect task.

Every step takes the result of `load_spec` as `spec`. It raises TypeError for an argument of the wrong
kind, and pandera's SchemaError if a frame in its input or output breaks its schema.
"""

from eigenrank.spec.loading import load_spec
from eigenrank.tasks.announce import announce
from eigenrank.tasks.baseline import fit_baseline, pool
from eigenrank.tasks.comparison.compare import compare
from eigenrank.tasks.ingestion.await_period import await_period
from eigenrank.tasks.ingestion.ingest import ingest, ingest_range
from eigenrank.tasks.notification.notify import notify
from eigenrank.tasks.orient import orient
from eigenrank.tasks.preparation.prepare import prepare
from eigenrank.tasks.publish import publish, recall
from eigenrank.tasks.questions.baselines import check_baseline
from eigenrank.tasks.report import report, scorecards
from eigenrank.tasks.scoring.score import score
from eigenrank.tasks.screening.screen import screen
from eigenrank.tasks.tabulation.tabulate import tabulate
from eigenrank.tasks.validation.validate import validate

__all__ = [
    "announce",
    "await_period",
    "check_baseline",
    "compare",
    "fit_baseline",
    "ingest",
    "ingest_range",
    "load_spec",
    "notify",
    "orient",
    "pool",
    "prepare",
    "publish",
    "recall",
    "report",
    "score",
    "scorecards",
    "screen",
    "tabulate",
    "validate",
]
