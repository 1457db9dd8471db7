"""Find the entries of the spec that match nothing, and refuse those that look mistyped."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from itertools import islice

import numpy as np
import pandas as pd

from eigenrank.messages.errors import SHOWN_DETAILS, InputError, SpecError, did_you_mean, listed
from eigenrank.messages.findings import Finding
from eigenrank.schemas.coercion import as_text
from eigenrank.schemas.findings import Findings
from eigenrank.sources.names import fold_name
from eigenrank.spec.entries import Acceptance, Adjustment, Correction
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.periods import EXAMPLES, parse_period
from eigenrank.tasks.ingested import ALL_PERIODS, Ingested
from eigenrank.tasks.preparation.entities import is_listed
from eigenrank.tasks.preparation.prepare import Prepared, prepared_or_none
from eigenrank.tasks.questions.asking import doubts_of
from eigenrank.tasks.questions.shifts import shift_questions

_MOST_COMPARED = 20_000


def check_names(findings: Findings, rows: pd.DataFrame, periods: Collection[str], spec: Spec) -> None:
    """Check that the source has the entities and periods that the spec names.

    A name that looks mistyped is refused, and any other absent one is reported.
    """
    mistyped = []
    if named := spec.named_entities:
        columns = filter(None, (spec.entity.id, spec.entity.label))
        known = dict.fromkeys(name for each in columns for name in as_text(rows[each]).dropna().unique())
        unknown = [each for each in dict.fromkeys(named) if each[1] not in known]
        for count, (key, name) in enumerate(unknown):
            is_shown = count < SHOWN_DETAILS
            if is_shown and (meant := _meant_by(name, known)) and (key, meant) not in named:
                mistyped.append(f'{key}: there is no {spec.entity.id} "{name}". Did you mean "{meant}"?')
            hint = did_you_mean(name, known) if is_shown else ""
            findings.add(Finding.UNKNOWN_ENTITY, entity=name, key=key, hint=hint)
    for key, entries in spec.entries.items() if spec.period else ():
        for label in dict.fromkeys(label for each in entries for label in each.period or ()):
            example, own = next(iter(periods)), parse_period(label)
            if not own:
                mistyped.append(f'{key}: "{label}" is not a period. Write periods as {EXAMPLES}.')
            elif (usual := parse_period(example)) and own.months != usual.months:
                mistyped.append(
                    f"{key}: {label} is not one of the source's periods, which are like {example}."
                )
            elif label not in periods:
                findings.add(Finding.UNKNOWN_PERIOD, key=key, period=label)
    if mistyped:
        raise SpecError(
            "The spec has entries that match nothing, and look mistyped.", mistyped, "Correct or remove them."
        )


def check_aliases(findings: Findings, rows: pd.DataFrame, spec: Spec) -> None:
    """Check the aliases against the source's ids. Either name may be absent, as a former or a future id."""
    if not spec.aliases:
        return
    known = dict.fromkeys(as_text(rows[spec.entity.id]).dropna().unique())
    folded = set(map(fold_name, known))
    if label := spec.entity.label:
        ids = dict(zip(as_text(rows[label]), as_text(rows[spec.entity.id]), strict=True))
        names = (each for pair in spec.aliases.items() for each in pair if fold_name(each) not in folded)
        if labels := [f'"{each}" is the label of {ids[each]}.' for each in names if each in ids]:
            raise SpecError("aliases joins ids, and these are labels.", labels, "Write their ids.")
    for alias, name in spec.aliases.items():
        for each, other in ((alias, name), (name, alias)):
            meant = None if fold_name(each) in folded else _meant_by(each, known)
            if meant and meant != other and meant not in spec.aliases:
                findings.add(
                    Finding.UNKNOWN_ENTITY, entity=each, key="aliases", hint=f' Did you mean "{meant}"?'
                )
            elif each is alias and not {fold_name(alias), fold_name(name)} & folded:
                findings.add(Finding.UNKNOWN_ENTITY, entity=alias, key="aliases", hint="")


def _meant_by(name: str, known: Collection[str]) -> str | None:
    """The known name that this one is likely a slip for: nearly the same, and with the same numbers.

    S14 is a slip for S014, and S015 is not.
    """

    def numbers(text: str) -> list[str]:
        return [each.lstrip("0") for each in re.findall(r"\d+", text)]

    def letters(text: str) -> str:
        return re.sub(r"[\W\d_]", "", fold_name(text[:200]))

    own = numbers(name)
    alike = {letters(each): each for each in islice(known, _MOST_COMPARED) if numbers(each) == own}
    return next((alike[each] for each in get_close_matches(letters(name), alike, 1, 0.85)), None)


def check_entries(findings: Findings, source: Ingested, own: Prepared, spec: Spec) -> None:
    """Check the spec's entries for one period against that period's entities and values."""
    _report_absent_entities(findings, source, own, spec)
    _check_groups(source, own, spec)
    _check_accepted_values(findings, source, own, spec)


def _report_absent_entities(findings: Findings, source: Ingested, own: Prepared, spec: Spec) -> None:
    for key, entries in spec.entries.items():
        for name in dict.fromkeys(
            each.entity for each in entries if each.entity and own.period in (each.period or ())
        ):
            is_reported = source.findings["entity"].eq(name).any()
            if not is_reported and not is_listed(own.entities, [name]).any():
                findings.add(Finding.ABSENT_ENTITY, entity=name, key=key, period=own.period)


def _check_groups(source: Ingested, own: Prepared, spec: Spec) -> None:
    """Refuse a correction or an adjustment that puts its entity in the wrong group."""
    decisions: list[Correction | Adjustment] = [*spec.corrections, *spec.adjustments]
    for decision in decisions:
        if decision.group and decision.entity and decision.holds_in(own.period):
            groups = own.entities["group_name"][is_listed(own.entities, [decision.entity])].tolist()
            if groups and decision.group not in groups:
                fix = (
                    f"It is in {listed(groups)}."
                    if spec.group
                    else "The spec has no groups, so remove that key."
                )
                raise InputError(
                    f'{source.place_of(own.period)}: the entry "{decision.reason}" names "{decision.entity}" '
                    f'in the group "{decision.group}". {fix}'
                )


def _check_accepted_values(findings: Findings, source: Ingested, own: Prepared, spec: Spec) -> None:
    """Report an accepted value that the source does not have; or refuse it, if it is for one entity."""
    for entry in spec.accept:
        if entry.value is None or not entry.holds_in(own.period):
            continue
        is_idle = not _finds_its_value(entry, source, own, spec)
        if is_idle and not entry.period:
            is_idle = entry in _idle_everywhere(source, spec)
        if is_idle and not entry.entity:
            findings.add(Finding.UNKNOWN_VALUE, value=entry.value)
        elif (
            is_idle and entry.entity and len(rows := np.flatnonzero(is_listed(own.entities, [entry.entity])))
        ):
            has = (
                f": its {entry.indicator} is {own.values[rows[0], own.names.index(entry.indicator)]:.10g}"
                if entry.indicator in own.names
                else ""
            )
            raise InputError(
                f"{source.place_of(own.period)}: accept lists the value {entry.value:.10g} for "
                f'"{entry.entity}", which has no such value{has}.\n'
                "accept only confirms what the source says. To change a value, "
                "move the entry to corrections. If the source has been corrected, remove it."
            )


def look_across_periods(source: Ingested, spec: Spec) -> None:
    """Work out and remember the checks that need every period.

    This comes before each period is sent to another process with only its neighbours.
    """
    shift_questions(source, spec)
    _idle_everywhere(source, spec)


def _idle_everywhere(source: Ingested, spec: Spec) -> list[Acceptance]:
    """The entries of `accept` that name a value but no period, and whose value is found in no period."""

    def find() -> list[Acceptance]:
        idle = [entry for entry in spec.accept if entry.value is not None and not entry.period]
        for period, rows in source.positions.items():
            if not idle or not len(rows):
                return []
            if own := prepared_or_none(source, period, spec):
                idle = [entry for entry in idle if not _finds_its_value(entry, source, own, spec)]
        return idle

    return source.memo.remember("idle entries", ALL_PERIODS, spec, find)


def _finds_its_value(entry: Acceptance, source: Ingested, own: Prepared, spec: Spec) -> bool:
    """Whether the period has the value that the entry accepts, as an entity's value or in a doubted row."""
    rows = is_listed(own.entities, [entry.entity]) if entry.entity else slice(None)
    for j, name in enumerate(own.names):
        totals = own.combined[name].totals if own.combined else {}
        numbers = [own.values[:, j], *(totals[end] for end in ("lowest", "highest") if end in totals)]
        if entry.indicator in (None, name) and any(
            np.isclose(entry.value or 0, each[rows], 1e-6, 0).any() for each in numbers
        ):
            return True
    only_this = spec.model_copy(update={"accept": (entry,)})
    return any(each.is_settled(only_this) for each in doubts_of(source, own, spec).settled)
