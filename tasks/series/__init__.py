"""The steps of a monitor and of a factor analysis, each a Prefect task with validated input and output."""

from eigenrank.tasks.series.factors import find_factors, make_stationary
from eigenrank.tasks.series.monitor.train import train
from eigenrank.tasks.series.monitor.watch import watch
from eigenrank.tasks.series.publish import announce_alarms, publish_series, recall_progress, report_series
from eigenrank.tasks.series.timeline import read_stretch, read_timeline

__all__ = [
    "announce_alarms",
    "find_factors",
    "make_stationary",
    "publish_series",
    "read_stretch",
    "read_timeline",
    "recall_progress",
    "report_series",
    "train",
    "watch",
]
