"""What every section of a spec shares: strict keys, a short form, and errors in plain words."""

import re
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, model_validator
from pydantic_core import ErrorDetails

from eigenrank.messages.errors import SHOWN_DETAILS, did_you_mean
from eigenrank.spec.periods import period_label
from eigenrank.spec.yaml_file import as_one_line

Name = Annotated[str, StringConstraints(min_length=1)]
PeriodLabel = Annotated[Name, BeforeValidator(lambda value: period_label(str(value)))]


class Section(BaseModel):
    """A mapping in the spec. Written as a bare value, it sets the key that `shorthand` names."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        serialize_by_alias=True,
    )
    shorthand: ClassVar[str] = ""

    @model_validator(mode="before")
    @classmethod
    def _expand_and_check_keys(cls, written: Any) -> Any:
        if not isinstance(written, dict):
            return {cls.shorthand: written} if cls.shorthand and not isinstance(written, cls) else written
        known = [field.alias or name for name, field in cls.model_fields.items()]
        unknown = [str(key) for key in written if key not in known][:SHOWN_DETAILS]
        if unknown and cls.model_config["extra"] == "forbid":
            raise ValueError(
                " ".join(f'Unknown key "{key}".{_advice(key, written, known)}' for key in unknown)
            )
        # A key with nothing after it means the default.
        return {key: value for key, value in written.items() if value is not None or key not in known}


def _advice(key: str, section: dict[Any, Any], known: list[str]) -> str:
    """What to write in place of an unknown key. Messages name a nested key with dots, as in pca.formula."""
    outer, *inner = key.split(".")
    if not inner or outer not in known:
        return did_you_mean(key, known) or f" The keys here are: {', '.join(known)}."
    # A value from Python may be one that YAML cannot write.
    nested: object = section[key] if isinstance(section[key], str | int | float) else "VALUE"
    for name in reversed(inner):
        nested = {name: nested}
    return f" Write it within {outer}, as in {outer}: {as_one_line(nested)}."


def describe(error: ErrorDetails) -> str:
    """One of pydantic's errors as 'place: problem'."""
    context = error.get("ctx", {})
    written = error["input"]
    if error["type"] == "value_error":
        problem = str(context["error"])
    elif error["type"] == "float_parsing" and str(written).endswith("%"):
        problem = f"Write {written} without its sign: 10% is 0.1, or 10 under source.percent: points."
    elif error["type"] == "missing":
        problem = "This key is required."
    elif error["type"] == "literal_error":
        hint = did_you_mean(str(written), re.findall(r"'(.*?)'", context["expected"]))
        problem = f'"{written!s:.60}" is not a choice.{hint} Use {context["expected"]}.'
    elif error["type"] in ("model_type", "dict_type"):
        problem = "This needs lines of the form key: value."
    else:
        instead = "" if isinstance(written, dict | list) else f", not {written!r:.60}"
        problem = f"{error['msg']}{instead}."
    place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in error["loc"])
    return f"{place}: {problem}" if place else problem
