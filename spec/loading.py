"""Load a spec of any kind, from a file or a mapping."""

from collections.abc import Mapping
from os import PathLike
from os.path import expanduser
from pathlib import Path
from typing import Any, TypeVar, cast

from eigenrank.messages.errors import SpecError, did_you_mean
from eigenrank.methods.weighting import METHODS
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.job import Job
from eigenrank.spec.recipe import recipe_for
from eigenrank.spec.series import FactorsSpec, MonitorSpec
from eigenrank.spec.yaml_file import read_yaml

_KINDS: dict[str, type[Job]] = {"evaluation": Spec, "monitor": MonitorSpec, "factors": FactorsSpec}

J = TypeVar("J", bound=Job)
AnySpec = Spec | MonitorSpec | FactorsSpec
SpecLike = Job | Mapping[str, Any] | str | PathLike[str]


def load_spec(spec: SpecLike) -> Spec:
    """An evaluation's spec from a YAML file, whose paths are relative to it, or from a mapping."""
    loaded = load_job(spec, Spec)
    if loaded is not spec and any(each.judgements for each in loaded.weighings):
        # Judgements that contradict each other are refused before any data is read.
        recipe_for(loaded)
    return loaded


def load_publishable_spec(spec: SpecLike) -> Spec:
    return publishable(load_spec(spec), spec)


def load_job(spec: SpecLike, kind: type[J]) -> J:
    if isinstance(spec, kind):
        return spec
    if isinstance(spec, Job | Mapping):
        return kind.parse(spec, methods=list(METHODS))
    loaded = load_any(Path(spec), kind)
    if not isinstance(loaded, kind):
        command = loaded.kind.replace("evaluation", "evaluate")
        raise SpecError(
            f"{spec} is of kind {loaded.kind}, which this does not apply to. See eigenrank {command}."
        )
    return loaded


def load_any(spec: Path, default: type[Job] = Spec) -> AnySpec:
    """The spec in a file, of whichever kind it says."""
    path = Path(expanduser(spec))  # noqa: PTH111
    written = read_yaml(path)
    kind = written.get("kind") if isinstance(written, dict) else None
    if kind and str(kind) not in _KINDS:
        raise SpecError(
            f'{path}: kind "{kind}" is not a choice.{did_you_mean(str(kind), _KINDS)} Use '
            f"{', '.join(_KINDS)}."
        )
    return cast(
        AnySpec, _KINDS.get(str(kind), default).parse(written, path.parent, str(path), methods=list(METHODS))
    )


def publishable(loaded: J, spec: object) -> J:
    """Require what only the Python API can do without."""
    if not loaded.name:
        raise SpecError(
            f"{spec}: key name is required, since results are filed under it. Add name: suppliers."
        )
    if not loaded.source:
        raise SpecError(f"{spec}: key source is required. Add source: {{database: erp.duckdb, table: kpis}}.")
    return loaded
