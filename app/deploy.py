"""The build step of prefect.yaml."""

import os
import subprocess
from pathlib import Path

from eigenrank.demo import write_demo
from eigenrank.messages.errors import SpecError
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.loading import load_publishable
from eigenrank.spec.yaml_file import read_yaml
from eigenrank.tasks.runtime.clones import require_lasting_warehouse


def find_spec() -> dict[str, str]:
    """The path at which a worker finds the spec that EIGENRANK_SPEC names, or else the demo's.

    If prefect.yaml pulls a git repository, it is the path within that. Otherwise it is absolute.
    """
    path = Path(os.environ.get("EIGENRANK_SPEC") or write_demo(Path("eigenrank-demo"))).absolute()
    spec = load_publishable(path, Spec)
    if not _pulls_from_git(Path("prefect.yaml")):
        return {"path": str(path)}
    tracked = _git(path.parent, "ls-files", "--full-name", "-z", "--", path.name).rstrip("\0")
    if not tracked:
        raise SpecError(f"{path} is in no git repository, so a worker cannot pull it. Commit and push it.")
    for folder in (path.parent, Path(_git(path.parent, "rev-parse", "--show-toplevel").strip())):
        require_lasting_warehouse(spec, folder)
    return {"path": tracked}


def _pulls_from_git(project: Path) -> bool:
    written = read_yaml(project) if project.exists() else None
    steps = (written.get("pull") if isinstance(written, dict) else None) or []
    return any(name.endswith("git_clone") for step in steps for name in step)


def _git(folder: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, encoding="utf-8").stdout
