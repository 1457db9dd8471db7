"""The command line. Commands import what they need, so that --help is instant."""

from eigenrank.cli import drafting, evaluating, history, notifying, results, series
from eigenrank.cli.group import main

__all__ = ["drafting", "evaluating", "history", "main", "notifying", "results", "series"]
