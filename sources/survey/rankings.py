"""Survey a source for a ranking: choose the reading with the best evidence, or ask which is right."""

from dataclasses import replace

from eigenrank.messages.errors import SpecError, listed
from eigenrank.sources.survey import clues
from eigenrank.sources.survey.axes import find_axes
from eigenrank.sources.survey.choices import Choice, ChoiceNeededError, Hints
from eigenrank.sources.survey.columns import Column, Kind
from eigenrank.sources.survey.evidence import are_places_or_firms, weigh
from eigenrank.sources.survey.proposal import Proposal
from eigenrank.sources.survey.readings import Reading, list_readings
from eigenrank.sources.survey.tables import find_tables
from eigenrank.spec.drafting import Survey
from eigenrank.spec.source import Source

# A reading that is not ahead of the next by so much is put to the user.
_CLEAR_LEAD = 2
# A column with so many names may be what is ranked, whatever its heading.
_MANY_NAMES = 12


def survey(source: Source, hints: Hints) -> Survey:
    """What a source seems to hold.

    Raises:
        ChoiceNeededError: It can be read in several ways.
    """
    axes = find_axes(find_tables(source, hints.table), hints)
    if not (readings := list_readings(axes, hints)):
        raise SpecError(
            "No column seems to name what is ranked. Name it with --entity; or, if the header does, add "
            "--across entity; or, for a time series, --kind monitor. The columns are: "
            f"{listed(axes.names, 20)}."
        )
    facts = weigh(readings)
    scores = {each: sum(facts[each].values()) for each in readings}
    best, *others = sorted(readings, key=lambda each: -scores[each])
    if not hints.entity and hints.across != "entity":
        if best.entity:
            _refuse_side_by_side(best.entity, axes.of_kind(Kind.TEXT), source)
        _ask_about_transactions(best, readings, source)
        _ask_about_series(best, source)
        close = [each for each in others if scores[each] + _CLEAR_LEAD > scores[best]]
        for heading in (each.name for each in (best.entity, best.label) if each):
            if clues.names_indicators(heading):
                question = f'In {source.origin}, "{heading}" seems to name indicators. What is ranked?'
                raise ChoiceNeededError(question, [_choice(each, hints) for each in (*others, best)])
        if close:
            question = f"{source.origin} can be read in {len(close) + 1} ways. What is ranked?"
            raise ChoiceNeededError(question, [_choice(each, hints) for each in (best, *close)])
    reasons = [fact for fact, weight in facts[best].items() if weight > 0 and others]
    return replace(Proposal(best, hints).survey(), reasons=reasons)


def _choice(reading: Reading, hints: Hints | None = None) -> Choice:
    """A reading as a choice. Given the `hints`, it shows the first rows of its table."""
    options, where = {"across": "entity"}, "the header"
    if entity := reading.entity:
        options, where = {"entity": entity.name.strip("()") if entity.place else entity.name}, entity.name
    meaning = f"the {reading.count:,} in {where}, such as {', '.join(reading.names[:3])}"
    if hints is None or reading.repeats:
        return Choice(meaning, options)
    corner = Proposal(reading, hints).values.iloc[:3, :4]
    return Choice(meaning, options, corner.to_string(max_colwidth=28, float_format="{:.6g}".format))


def _refuse_side_by_side(entity: Column, columns: list[Column], source: Source) -> None:
    """Refuse a sheet in which the entities' heading comes again, over other names."""
    for other in columns:
        if any(entity.labels) and other.labels == entity.labels and not other.cells.equals(entity.cells):
            raise SpecError(
                f'{source.origin} seems to have tables side by side, under "{entity.name}" and '
                f'"{other.name}". Put them one below the other, or on sheets of their own.'
            )


def _ask_about_transactions(best: Reading, readings: list[Reading], source: Source) -> None:
    """Ask what is ranked, if every reading repeats its entities or the best one ranks single transactions."""
    axes, entity = best.axes, best.entity
    named = [each for each in readings if each.entity and not clues.names_date(each.entity.name)]
    choices = [each for each in named if each.count <= axes.height / 2]
    is_transaction = False
    if entity and choices and best not in choices and not clues.names_entities(entity.name):
        dates = [each for each in axes.of_kind(Kind.TIMES) if each.count == 1 or not best.period]
        is_dated = not best.label and any(each.dates_events or each.count > 5 for each in dates)
        has_others = any(
            each.count >= _MANY_NAMES or clues.names_entities(each.entity.name)
            for each in choices
            if each.entity
        )
        is_nameless = entity.kind == Kind.COUNTER or (entity.is_whole and not best.label and has_others)
        is_transaction = is_dated or is_nameless or clues.names_transactions(entity.name)
    if best.repeats or is_transaction:
        question = f"{source.origin} seems to have a row for each transaction. What is ranked?"
        last = [best] if is_transaction or not choices else []
        raise ChoiceNeededError(question, [_choice(each) for each in (*choices, *last)])


def _ask_about_series(best: Reading, source: Source) -> None:
    """With only times down the side, ask whether the names across are ranked, or the times, or nothing is."""
    if best.header == ["entity"] and not best.indicator and not are_places_or_firms(best.names):
        times = [Choice(f"the periods in {each.name}", {"entity": each.name}) for each in best.period]
        raise ChoiceNeededError(
            f"{source.origin} has only times down its side. What is ranked?",
            [_choice(best), *times, Choice("nothing: it is a time series", {"kind": "factors"})],
        )
