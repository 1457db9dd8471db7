"""The part of a spec that says how members are weighted and combined."""

import re
from collections.abc import Collection, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, model_validator

from eigenrank.messages.errors import did_you_mean, listed
from eigenrank.methods.weighting import METHODS
from eigenrank.spec.judgements import Judges, Ratio, ahp_weights
from eigenrank.spec.section import Name, Section

MAX_DEPTH = 10


def retention(written: Any, *other_rules: str) -> Any:
    """Check a rule for how many components to keep: a named rule, a count, or a share of the variance."""
    rules = ("auto", "kaiser", "elbow", *other_rules)
    if isinstance(written, str) and re.fullmatch(r"(\d+\.?\d*|\.\d+)%", written):
        written = float(written[:-1]) / 100
    if written in rules or (type(written) is int and written >= 1):
        return written
    if isinstance(written, float) and 0 < written <= 1:
        return written
    raise ValueError(
        f'"{written}" is not a choice.{did_you_mean(str(written), rules)} Use {", ".join(rules)}, '
        "a count such as 3, or a share such as 0.85."
    )


def _known_method(name: str) -> str:
    if name not in METHODS:
        raise ValueError(f'"{name}" is not a choice.{did_you_mean(name, METHODS)} Use {", ".join(METHODS)}.')
    return name


def _with_equal_shares(written: Any) -> Any:
    """Give each name a share of 1, where names are listed without shares."""
    if isinstance(written, str):
        written = [written]
    return dict.fromkeys(map(str, written), 1) if isinstance(written, list) else written


Retention = Annotated[Literal["auto", "kaiser", "elbow"] | int | float, PlainValidator(retention)]
Method = Annotated[str, AfterValidator(_known_method)]
EqualShares = BeforeValidator(_with_equal_shares)
_Shares = Annotated[dict[Method, Annotated[Ratio, Field(gt=0)]], EqualShares]


class Pca(Section):
    formula: Literal["distinct", "textbook", "factors"] = "distinct"
    components: Retention = "auto"
    sign: Literal["auto", "largest", "sum", "absolute"] = "auto"
    denominator: Literal["retained", "all"] = "retained"
    rotation: Literal["none", "varimax"] = "none"
    scores: Literal["auto"] | bool = "auto"

    @model_validator(mode="before")
    @classmethod
    def _imply_textbook(cls, written: Any) -> Any:
        """Choose the textbook formula if the spec sets a key that only that formula's weights depend on."""
        if isinstance(written, dict) and any(map(written.get, ("components", "sign", "denominator"))):
            return written | {"formula": written.get("formula") or "textbook"}
        return written

    @model_validator(mode="before")
    @classmethod
    def _follow_spss(cls, written: Any) -> Any:
        """Give `formula: factors` SPSS's defaults: eigenvalues above 1, varimax, and positive sums."""
        if not isinstance(written, dict) or written.get("formula") != "factors":
            return written
        usual = {"components": "kaiser", "rotation": "varimax", "sign": "sum"}
        return written | {key: usual[key] for key in usual if written.get(key) is None}

    @model_validator(mode="after")
    def _check_factors(self) -> Self:
        if self.formula == "factors" and self.rotation != "varimax":
            raise ValueError("formula: factors always rotates. Remove rotation, or use formula: textbook.")
        if self.formula == "factors" and self.sign != "sum":
            raise ValueError(
                "formula: factors signs each factor as SPSS does, so that its loadings sum above 0. "
                "Remove sign, or use formula: textbook."
            )
        return self


class Weighing(Section):
    """The keys that the overall score and each dimension have alike."""

    method: Method | None = None
    aggregation: Literal["sum", "geometric", "topsis"] = "sum"
    weights: dict[Name, Annotated[Ratio, Field(ge=0, le=1e100)]] | None = None
    judgements: Judges | None = None
    combine: _Shares | None = None

    def check_weighing(self, members: Sequence[str]) -> None:
        methods = (self.method, *(self.combine or ()))
        for method, key in (("manual", "weights"), ("ahp", "judgements"), ("combined", "combine")):
            if method in methods and not getattr(self, key):
                raise ValueError(f"Method {method} needs the key {key}.")
            if method not in methods and getattr(self, key):
                raise ValueError(f"Key {key} has no effect without method: {method}. Add that, or remove it.")
        if self.combine and (len(self.combine) < 2 or "combined" in self.combine):
            raise ValueError(
                "combine needs two or more other methods, as in combine: {ahp: 0.5, entropy: 0.5}."
            )
        if self.weights and self.judgements:
            raise ValueError("Give weights or judgements, not both.")
        if self.weights:
            _check_weights(self.weights, members)
        if self.judgements:
            ahp_weights(self.judgements, members)


class Dimension(Weighing):
    shorthand = "members"

    members: tuple[Name, ...] = Field(min_length=1)
    label: Name | None = None


def _check_weights(weights: dict[str, float], members: Sequence[str]) -> None:
    for name in weights:
        if name not in members:
            raise ValueError(
                f'weights: "{name}" is not one of {listed(members)}.{did_you_mean(name, members)}'
            )
    if lacking := [name for name in members if name not in weights]:
        raise ValueError(f"weights: give one to {listed(lacking)} too.")
    if not any(weights.values()):
        raise ValueError("weights: at least one must be above 0.")


def top_members(dimensions: dict[str, Dimension], indicators: Collection[str]) -> list[str]:
    """What the overall score combines: everything that is no dimension's member.

    Raises unless it is a tree.
    """
    parents: dict[str, str] = {}
    for name, dimension in dimensions.items():
        if name in indicators:
            raise ValueError(f'dimensions: "{name}" is an indicator too. Rename the dimension.')
        for member in dimension.members:
            if member not in indicators and member not in dimensions:
                hint = did_you_mean(member, [*indicators, *dimensions])
                raise ValueError(
                    f'dimensions.{name}: "{member}" is neither an indicator nor a dimension.{hint}'
                )
            if member in parents:
                raise ValueError(f'dimensions: "{member}" is in {parents[member]} and in {name}. Keep one.')
            parents[member] = name
    for name in dimensions:
        ancestor: str | None = name
        for _ in range(MAX_DEPTH):
            ancestor = parents.get(ancestor or "")
        if ancestor:
            raise ValueError(
                f'dimensions: "{name}" is in a circle, or more than {MAX_DEPTH} deep. Shorten the chain.'
            )
    return [name for name in (*dimensions, *indicators) if name not in parents]
