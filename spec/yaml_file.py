"""Read a spec's YAML, within limits on its size, and write values for it."""

import io
import re
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode
from ruamel.yaml.reader import ReaderError

from eigenrank.messages.errors import SpecError, did_you_mean

MAX_BYTES = 1_000_000
MAX_VALUES = 500_000
MAX_NESTING = 30


class _SpecConstructor(SafeConstructor):
    def construct_document(self, node: Node) -> Any:
        """Build the document unless it is too large. Aliases let a few lines stand for billions of values."""
        level = [node]
        count = 0
        for _ in range(MAX_NESTING):
            level = list(islice(chain.from_iterable(map(_children, level)), MAX_VALUES + 1))
            count += len(level)
            if not level and count <= MAX_VALUES:
                return super().construct_document(node)
        raise MaxDepthExceededError

    def construct_id_or_int(self, node: ScalarNode) -> object:
        """Read a plain integer as a number, but keep an id or a period such as 007 or 2024_03 as text."""
        return int(node.value) if re.fullmatch(r"[+-]?(0|[1-9]\d*)", node.value) else node.value


_SpecConstructor.add_constructor("tag:yaml.org,2002:int", _SpecConstructor.construct_id_or_int)


def _children(node: Node) -> Iterable[Node]:
    if isinstance(node, ScalarNode):
        return ()
    children: Iterable[Node] = (
        chain.from_iterable(node.value) if isinstance(node, MappingNode) else node.value
    )
    return children


def read_yaml(path: Path) -> object:
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _SpecConstructor
    yaml.max_depth = MAX_NESTING
    try:
        if (size := path.stat().st_size) <= MAX_BYTES:
            return yaml.load(path.read_bytes())
    except MaxDepthExceededError:
        raise SpecError(
            f"{path}: with its aliases written out, the spec is over {MAX_NESTING} levels deep, "
            f"or has over {MAX_VALUES:,} values. Simplify it."
        ) from None
    except OSError as error:
        hint = did_you_mean(path.name, (other.name for other in path.parent.glob("*.y*ml")))
        raise SpecError(f"{path}: the spec cannot be read: {error.strerror}.{hint} Check the path.") from None
    except ReaderError:
        raise SpecError(f"{path}: the spec is not UTF-8 text. Save it as UTF-8.") from None
    # ruamel lets the last three escape from a wrong tag, date or key.
    except (YAMLError, ValueError, LookupError, TypeError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else str(path)
        raise SpecError(
            f"{place}: this is not valid YAML: {getattr(error, 'problem', error)}.\n"
            "Use plain spaces, not tabs or no-break ones, write each key once, "
            "and quote text that has : or # in it. Put an expression that begins with a quote in (brackets)."
        ) from None
    raise SpecError(
        f"{path} has {size:,} bytes, and a spec at most {MAX_BYTES:,}. "
        "If this is the data, eigenrank init drafts a spec for it."
    )


def as_one_line(value: object) -> str:
    """A value as one line of YAML. It is dumped inside a mapping, to avoid a document's end mark."""
    yaml = YAML(typ="safe", pure=True)
    yaml.default_flow_style = True
    yaml.width = 1_000_000
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.representer.ignore_aliases = lambda _: True
    yaml.dump({"key": value}, text := io.StringIO())
    return text.getvalue().strip().removeprefix("{key: ").removesuffix("}")
