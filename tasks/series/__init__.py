"""The steps of a monitor and of a factor analysis, checked like those in `eigenrank.tasks`."""

from eigenrank.tasks.notification.notify import notify, notify_alarms
from eigenrank.tasks.publish import copy_to_postgres, publish
from eigenrank.tasks.series.factors import find_factors
from eigenrank.tasks.series.monitor.announce import announce_alarms
from eigenrank.tasks.series.monitor.progress import recall_progress
from eigenrank.tasks.series.monitor.train import train
from eigenrank.tasks.series.monitor.watch import watch
from eigenrank.tasks.series.report import report_series
from eigenrank.tasks.series.stationary import make_stationary
from eigenrank.tasks.series.summary import summarize_factors, summarize_monitor
from eigenrank.tasks.series.timeline import read_stretch, read_timeline, split_units

__all__ = [
    "announce_alarms",
    "copy_to_postgres",
    "find_factors",
    "make_stationary",
    "notify",
    "notify_alarms",
    "publish",
    "read_stretch",
    "read_timeline",
    "recall_progress",
    "report_series",
    "split_units",
    "summarize_factors",
    "summarize_monitor",
    "train",
    "watch",
]
