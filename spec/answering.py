"""Put answers into a spec: into its mapping, or into its file with the comments kept."""

import io
import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.util import load_yaml_guess_indent

from eigenrank.messages.errors import SpecError
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.indicators import Indicator
from eigenrank.spec.questions import Answer
from eigenrank.spec.settings import PeriodColumn
from eigenrank.spec.yaml_file import as_one_line, read_yaml

# The key that a section has when it is written as a bare value.
_SHORTHANDS = {"indicators": Indicator.shorthand, "period": PeriodColumn.shorthand}


def with_answer(written: Mapping[str, Any], answer: Answer) -> Any:
    """A copy of a spec's contents, with the answer's entries added."""
    return _added(written, answer.key, answer.entries, _SHORTHANDS.get(answer.key[0], ""))


def _added(section: Any, key: Sequence[str], entries: Sequence[Any], shorthand: str) -> Any:
    """A copy of a section, with the entries added to the list at the path `key`.

    Each part on the path is copied, since a YAML alias may share it with another place.
    """
    if not key:
        own = copy(section) if isinstance(section, list) else _as_list(section)
        own.extend(each for each in entries if each not in own)
        return own
    if not isinstance(section, CommentedMap):
        section = dict(section) if isinstance(section, Mapping) else {shorthand: section}
    own = _without_anchor(section)
    name = _key_in(own, key[0])
    own[name] = _added(own.get(name), key[1:], entries, shorthand)
    return own


def _key_in(section: Mapping[Any, Any], name: str) -> Any:
    """The section's own key for this name, which YAML may have read as a number, such as 2021."""
    return next((each for each in section if str(each).strip() == name), name)


def _as_list(written: Any) -> list[Any]:
    return [] if written is None else list(written) if isinstance(written, tuple) else [written]


def _without_anchor(section: Any) -> Any:
    if isinstance(section, CommentedMap) and section.anchor.value:
        section = section.copy()
        section.yaml_set_anchor(None)
    return section


def write_answer(path: Path, answer: Answer) -> None:
    """Add an answer to a spec's file, whole or not at all."""
    contents: Any = read_yaml(path)
    expected = Spec.parse(with_answer(contents, answer), path.parent, f"{path}, with this answer,")
    text, target = path.read_bytes().decode("utf-8-sig", "replace"), path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        with suppress(YAMLError, SpecError):
            edited = _edited(text.replace("\r\n", "\n"), answer)
            draft.write_text(edited, "utf-8", newline="\r\n" if "\r\n" in text else "\n")
            if Spec.parse(read_yaml(draft), path.parent) == expected:
                shutil.copymode(target, draft)
                draft.replace(target)
                return
    finally:
        draft.unlink(missing_ok=True)
    raise SpecError(
        f"{path} is written in a way that cannot be edited safely. Add this yourself:",
        answer.lines.splitlines(),
    )


def _edited(text: str, answer: Answer) -> str:
    """The text with the answer in it, each entry on one line, and the rest laid out as it was."""
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 1_000_000
    _, indent, dash = load_yaml_guess_indent(text)
    indent, dash = (4, 2) if dash is None else (indent, dash)
    nested = (len(line) - len(line.lstrip(" ")) for line in text.splitlines() if line.strip()[:1] not in "#-")
    yaml.indent(mapping=next(filter(None, nested), 2), sequence=indent, offset=dash)
    entries = tuple(yaml.load(as_one_line(list(answer.entries))))
    document = part = with_answer(yaml.load(text), replace(answer, entries=entries))
    # A section that was a bare value stays on its line.
    for name in answer.key if len(answer.key) > 1 else ():
        name = _key_in(part, name)
        if type(part[name]) in (dict, list):
            part[name] = (CommentedMap if isinstance(part[name], dict) else CommentedSeq)(part[name])
            part[name].fa.set_flow_style()
        part = part[name]
    yaml.dump(document, written := io.StringIO())
    return written.getvalue()
