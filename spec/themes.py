"""The keys that report on sets of indicators and change no rank: `themes` and `coupling`."""

from collections.abc import Collection, Mapping
from typing import Annotated

from pydantic import Field

from eigenrank.messages.errors import did_you_mean
from eigenrank.spec.judgements import Ratio
from eigenrank.spec.section import Name
from eigenrank.spec.weighing import EqualShares

Themes = dict[Name, Annotated[tuple[Name, ...], Field(min_length=1)]]
# The coupled dimensions, each with its share in the development index.
Coupled = Annotated[dict[Name, Annotated[Ratio, Field(gt=0, le=1e100)]], EqualShares]


def check_themes(themes: Mapping[str, tuple[str, ...]], indicators: Collection[str]) -> None:
    theme_of: dict[str, str] = {}
    for name, members in themes.items():
        if name in indicators:
            raise ValueError(f'themes: "{name}" is an indicator too. Rename the theme.')
        for member in members:
            if member not in indicators:
                hint = did_you_mean(member, indicators)
                raise ValueError(f'themes.{name}: "{member}" is not an indicator.{hint}')
            if member in theme_of:
                raise ValueError(f'themes: "{member}" is in {theme_of[member]} and in {name}. Keep one.')
            theme_of[member] = name


def check_coupling(coupled: Collection[str], known: Collection[str], scaling: str, is_topsis: bool) -> None:
    """Refuse coupled names that are no `known` dimension or theme, and scores that are not from 0 to 1."""
    for name in (name for name in coupled if name not in known):
        hint = did_you_mean(name, known) or " List its indicators under dimensions or themes."
        raise ValueError(f'coupling: "{name}" is neither a dimension nor a theme.{hint}')
    if len(coupled) < 2:
        raise ValueError("coupling needs two or more dimensions, as in coupling: [economy, environment].")
    if scaling != "minmax" and not is_topsis:
        raise ValueError(
            f"coupling needs scores from 0 to 1, which scaling: {scaling} does not give. Set scaling: minmax."
        )
