"""The command line. Commands import what they need, so that --help is instant."""

from eigenrank.cli import evaluating, history, results
from eigenrank.cli.group import main

__all__ = ["evaluating", "history", "main", "results"]
