"""Survey a source for a ranking: choose the reading with the best evidence, or ask which is right."""

from dataclasses import replace

from eigenrank.messages.errors import SpecError, listed
from eigenrank.sources.survey import clues
from eigenrank.sources.survey.axes import Axes, find_axes
from eigenrank.sources.survey.choices import Choice, ChoiceNeededError, Hints
from eigenrank.sources.survey.columns import Kind, month_of
from eigenrank.sources.survey.evidence import (
    CLEAR_LEAD,
    are_places_or_firms,
    count_entities,
    entity_names,
    evidence_for,
    sizes_of,
)
from eigenrank.sources.survey.proposal import Proposal
from eigenrank.sources.survey.readings import Reading, list_readings
from eigenrank.sources.survey.tables import find_tables
from eigenrank.spec.drafting import Survey
from eigenrank.spec.source import Source


def survey(source: Source, hints: Hints) -> Survey:
    """What a source seems to hold.

    Raises:
        ChoiceNeededError: It can be read in several ways.
    """
    axes = find_axes(find_tables(source, hints.table), hints)
    readings = list_readings(axes, hints)
    if not readings:
        raise SpecError(
            "No column seems to name what is ranked. Name it with --entity; or, if the header does, add "
            "--across entity; or, for a time series, --kind monitor. The columns are: "
            f"{listed(list(axes.kinds), 20)}."
        )
    if hints.entity and hints.across != "entity":
        return Proposal(readings[0], axes, hints).survey()
    sizes = sizes_of(axes)
    weighed = [(reading, evidence_for(reading, axes, readings, sizes)) for reading in readings]
    weighed.sort(key=lambda pair: -sum(pair[1].values()))
    best, facts = weighed[0]
    if hints.across != "entity":
        _refuse_side_by_side(best, axes)
        _ask_about_transactions(best, readings, axes)
        _ask_about_series(best, axes)
        close = [each for each, own in weighed if sum(own.values()) + CLEAR_LEAD > sum(facts.values())]
        if len(close) > 1:
            raise ChoiceNeededError(
                f"{source.origin} can be read in {len(close)} ways. What is ranked?",
                [_choice(each, axes, hints) for each in close],
            )
    reasons = [fact for fact, weight in facts.items() if weight > 0]
    return replace(Proposal(best, axes, hints).survey(), reasons=reasons if len(readings) > 1 else [])


def _choice(reading: Reading, axes: Axes, hints: Hints | None = None) -> Choice:
    """A reading as a choice. Given the `hints`, it shows the first rows of its table."""
    options = (
        {"entity": reading.entity.strip("()") if reading.entity in axes.places else reading.entity}
        if reading.entity
        else {"across": "entity"}
    )
    count, examples = count_entities(reading, axes), ", ".join(entity_names(reading, axes)[:3])
    meaning = f"the {count:,} in {reading.entity or 'the header'}, such as {examples}"
    if hints is None or reading.repeats:
        return Choice(meaning, options)
    values = Proposal(reading, axes, hints).values
    return Choice(
        meaning, options, values.iloc[:3, :4].to_string(max_colwidth=28, float_format="{:.6g}".format)
    )


def _refuse_side_by_side(best: Reading, axes: Axes) -> None:
    name = best.entity or ""
    plain = name.partition(" (column ")[0]
    for other in axes.of_kind(Kind.TEXT):
        if (
            name
            and other.startswith(f"{plain} (column ")
            and not axes.columns[other].cells.equals(axes.columns[name].cells)
        ):
            raise SpecError(
                f'{axes.tables.source.origin} seems to have tables side by side, under "{name}" and '
                f'"{other}". '
                "Put them one below the other, or on sheets of their own."
            )


def _ask_about_transactions(best: Reading, readings: list[Reading], axes: Axes) -> None:
    """Ask what is ranked, if every reading repeats its entities or the best one ranks single transactions."""
    named = [each for each in readings if each.entity and not clues.names_date(each.entity)]
    choices = [each for each in named if count_entities(each, axes) <= axes.height / 2]
    months = (set(map(month_of, axes.columns[name].texts)) for name in axes.of_kind(Kind.TIMES))
    is_serial = (
        best.entity
        and best not in choices
        and not clues.names_entities(best.entity)
        and (
            clues.names_transactions(best.entity)
            or axes.kinds[best.entity] == Kind.COUNTER
            or (not best.label and not best.period and any(len(each) > 5 for each in months))
        )
    )
    if best.repeats or (is_serial and choices):
        question = f"{axes.tables.source.origin} seems to have a row for each transaction. What is ranked?"
        raise ChoiceNeededError(question, [_choice(each, axes) for each in choices or [best]])


def _ask_about_series(best: Reading, axes: Axes) -> None:
    """With only times down the side, ask whether the names across are ranked, or the times, or nothing is."""
    if (
        best.header == ("entity",)
        and not best.indicator
        and not are_places_or_firms(entity_names(best, axes))
    ):
        times = [Choice(f"the periods in {name}", {"entity": name}) for name in best.period]
        raise ChoiceNeededError(
            f"{axes.tables.source.origin} has only times down its side. What is ranked?",
            [_choice(best, axes), *times, Choice("nothing: it is a time series", {"kind": "factors"})],
        )
