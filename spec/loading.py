"""Load a spec of any kind, from a file or a mapping."""

from collections.abc import Mapping
from os import PathLike
from os.path import expanduser
from pathlib import Path
from typing import Any

from eigenrank.messages.errors import SpecError, did_you_mean
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.job import Job
from eigenrank.spec.series import FactorsSpec, MonitorSpec
from eigenrank.spec.yaml_file import read_yaml

KINDS: dict[str, type[Job]] = {"evaluation": Spec, "monitor": MonitorSpec, "factors": FactorsSpec}

SpecLike = Job | Mapping[str, Any] | str | PathLike[str]


def load_spec(spec: SpecLike) -> Spec:
    """An evaluation's spec from a YAML file, whose paths are relative to it, or from a mapping.

    Raises:
        SpecError: It cannot be read, or is not valid. The message names each key at fault.
    """
    return load_job(spec, Spec)


def load_job[J: Job](spec: SpecLike, kind: type[J]) -> J:
    """A spec of this kind. With `Job`, any kind will do, and the default is an evaluation."""
    if isinstance(spec, kind):
        return spec
    written: object
    if isinstance(spec, Job | Mapping):
        path, place, written = None, "The spec", spec
    else:
        path = Path(expanduser(spec))  # noqa: PTH111
        place, written = str(path), read_yaml(path)
    stated = str(written.get("kind") or "") if isinstance(written, Mapping) else ""
    if stated and stated not in KINDS:
        raise SpecError(
            f'{place}: kind "{stated}" is not a choice.{did_you_mean(stated, KINDS)} Use {", ".join(KINDS)}.'
        )
    loaded = KINDS.get(stated, Spec if kind is Job else kind).parse(
        written, path.parent if path else Path(), place
    )
    if not isinstance(loaded, kind):
        command = loaded.kind.replace("evaluation", "evaluate")
        raise SpecError(
            f"{place} is of kind {loaded.kind}, which this does not apply to. See eigenrank {command}."
        )
    return loaded.read_from(path) if path else loaded


def load_publishable[J: Job](spec: SpecLike, kind: type[J]) -> J:
    """A spec that has a name and a source, which only the Python API can do without."""
    loaded = load_job(spec, kind)
    place = "The spec" if isinstance(spec, Job | Mapping) else spec
    if not loaded.name:
        raise SpecError(
            f"{place}: key name is required, since results are filed under it. Add name: suppliers."
        )
    if not loaded.source:
        raise SpecError(
            f"{place}: key source is required. Add source: {{database: erp.duckdb, table: kpis}}."
        )
    return loaded
