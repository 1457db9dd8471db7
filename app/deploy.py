"""The build step of prefect.yaml."""

import os
from pathlib import Path

from eigenrank.demo import write_demo
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.loading import load_publishable


def find_spec() -> dict[str, str]:
    """The spec that EIGENRANK_SPEC names, or else the demo's.

    A worker starts elsewhere, so its path is absolute.
    """
    path = Path(os.environ.get("EIGENRANK_SPEC") or write_demo(Path("eigenrank-demo"))).absolute()
    load_publishable(path, Spec)
    return {"path": str(path)}
