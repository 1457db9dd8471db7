"""The steps of an evaluation, each a Prefect task with validated input and output."""

from eigenrank.tasks.compare import compare
from eigenrank.tasks.ingest import ingest
from eigenrank.tasks.orient import orient
from eigenrank.tasks.publish import publish
from eigenrank.tasks.score import score
from eigenrank.tasks.screen import screen
from eigenrank.tasks.spec_file import load_spec
from eigenrank.tasks.validate import validate

__all__ = ["compare", "ingest", "load_spec", "orient", "publish", "score", "screen", "validate"]
