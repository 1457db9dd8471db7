"""Draft a spec from a source: survey it, settle what only the user knows, try the draft, and write it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from eigenrank.checking import Checked, check
from eigenrank.messages.errors import InputError, SpecError, counted, listed
from eigenrank.messages.words import pasteable
from eigenrank.sources.names import fold_name
from eigenrank.sources.survey.choices import Choice, ChoiceNeededError, Hints
from eigenrank.sources.survey.columns import find_column
from eigenrank.sources.survey.no_indicators import could_be_codes
from eigenrank.sources.survey.rankings import survey
from eigenrank.sources.survey.series import survey_series
from eigenrank.sources.survey.tables import source_at
from eigenrank.spec.drafting import COMMENTS, Survey, draft_spec, settings_lines
from eigenrank.spec.source import Source
from eigenrank.tasks.marked_groups import find_groups
from eigenrank.tasks.trial import (
    Trial,
    possible_overall_score,
    try_ranking,
    try_series,
    without_overall_scores,
)


@dataclass
class Dialogue:
    """How `init` talks to its user. This one only keeps what is said, and leaves every question open."""

    said: list[str] = field(default_factory=list)

    def say(self, text: str) -> None:
        self.said.append(text)

    def choose(self, question: str, choices: Sequence[Choice]) -> Choice | None:
        """The user's choice among several ways to read the source, or None if there is nobody to ask."""
        return None

    def directions(self, seen: Mapping[str, str]) -> dict[str, object]:
        """A direction, or `skip`, for any of these indicators. Each comes with the range of its values."""
        return {}

    def ratings(self, indicator: str, words: Sequence[str]) -> list[float] | None:
        """A number for each of an indicator's words."""
        return None

    def check(self, spec: Path, yes: bool) -> Checked:
        """Check the written spec, and answer what can be answered of its questions."""
        return check(spec, yes=yes)


@dataclass(frozen=True)
class Draft:
    """A spec that `init` has written. As text, it is all that `init` understood, and what to do next.

    Attributes:
        is_ready: Whether it can run as it is, with no direction, rating or answer left to fill in.
    """

    path: Path
    is_ready: bool
    said: Sequence[str]

    def __str__(self) -> str:
        return "\n".join(self.said)


def init(
    source: Path | str,
    out: Path | str | None = None,
    *,
    kind: str = "evaluation",
    positive: Sequence[str] = (),
    negative: Sequence[str] = (),
    skip: Sequence[str] = (),
    rest: str | None = None,
    source_keys: Mapping[str, Any] | None = None,
    language: str | None = None,
    yes: bool = False,
    dialogue: Dialogue | None = None,
    **hints: Any,
) -> Draft:
    """Write a commented spec for a file, a folder of files, or a DuckDB database.

    Args:
        out: The spec's path. By default it has the source's name, in the working folder.
        positive, negative, skip: The columns that are better high, better low, and no indicator.
        rest: One of those three words, for every other column.
        source_keys: Any keys of the spec's `source`, such as `sheet`.
        yes: Take the likelier answer to each question.
        hints: Any of `table`, `entity`, `period`, `across`, `frequency` and `aggregate`.
    Raises:
        SpecError: The spec exists already, or the source can be read in several ways.
        InputError: The source cannot be read, or none of its periods can be ranked.
    """
    source, dialogue = Path(source).expanduser(), dialogue or Dialogue()
    path = Path(
        out or f"{(source.parent if '*' in source.name else source).absolute().stem}.yaml"
    ).expanduser()
    if path.exists():
        raise SpecError(f"{path} exists already. Choose another name with --out.")
    stated = {"positive": _several(positive), "negative": _several(negative), "skip": _several(skip)}
    written = [*stated["positive"], *stated["negative"]]
    named = (*written, *chain.from_iterable(each.split(",") for each in written))
    if isinstance(hints.get("table"), int):
        hints["table"] = str(hints["table"])
    data = source_at(source, hints.get("table"), dict(source_keys or {}))
    kind, settled, found = _surveyed(data, kind, Hints(**hints, named=named), dialogue)
    if kind == "evaluation":
        skipped = chain.from_iterable(
            [each] if each in found.indicators else each.split(",") for each in stated["skip"]
        )
        # In a table that is melted, a column to skip is not itself among the indicators.
        if columns := tuple(
            name for name in skipped if fold_name(name) not in map(fold_name, found.indicators)
        ):
            found = survey(data, replace(settled, skipped=columns))
        found = without_overall_scores(found, named)
        _show_understanding(found, path, dialogue.say)
        _show_doubted_columns(found, [*named, *stated["skip"]], dialogue.say)
        directions = _directions(found, stated, rest, dialogue)
        is_ready = _draft_ranking(
            _rated(found, directions, dialogue), directions, path, language, yes, dialogue
        )
        return Draft(path, is_ready, dialogue.said)
    found, rows = try_series(found)
    _show_understanding(found, path, dialogue.say)
    dialogue.say(_as_table(rows))
    _write(path, draft_spec(found, {}, {}, path, language))
    dialogue.say(f"Wrote {path}. Next: eigenrank {kind} {pasteable(path)}")
    return Draft(path, True, dialogue.said)


def _several(columns: Sequence[str]) -> list[str]:
    """The columns as a list, also if one was given alone."""
    return [columns] if isinstance(columns, str) else list(columns)


def _surveyed(source: Source, kind: str, hints: Hints, dialogue: Dialogue) -> tuple[str, Hints, Survey]:
    """The kind of spec, the hints and the survey, once the user has made every choice that is open."""
    while True:
        try:
            found = survey(source, hints) if kind == "evaluation" else survey_series(source, kind, hints)
            return kind, hints, found
        except ChoiceNeededError as error:
            if not (choice := dialogue.choose(error.question, error.choices)):
                raise
            options: dict[str, Any] = dict(choice.options)
            kind, hints = options.pop("kind", kind), replace(hints, **options)


def _directions(
    found: Survey, stated: dict[str, list[str]], rest: str | None, dialogue: Dialogue
) -> dict[str, object]:
    """Each indicator's direction, as far as the options and the dialogue give one."""
    directions: dict[str, object] = {}
    for direction, options in stated.items():
        # A column's own name may have a comma in it.
        columns = [[each] if each in found.indicators else each.split(",") for each in options]
        for written in chain.from_iterable(columns):
            if direction == "skip" and f'column "{written}"' in found.left_out:
                continue
            name = find_column(written, list(found.indicators), "indicator")
            if directions.setdefault(name, direction) != direction:
                raise SpecError(f'"{written}" is given two directions. Keep one.')
    if from_source := {name: each for name, each in found.directions.items() if name not in directions}:
        dialogue.say(
            f"Directions that the header gives: {listed([f'{a} {b}' for a, b in from_source.items()], 60)}."
        )
    directions |= from_source
    still_open = {name: seen for name, seen in found.indicators.items() if name not in directions}
    return directions | (dict.fromkeys(still_open, rest) if rest else dialogue.directions(still_open))


def _rated(found: Survey, directions: dict[str, object], dialogue: Dialogue) -> Survey:
    """The survey, with the numbers that the user gives for the words of each rated indicator."""
    for name in found.unrated(directions):
        if numbers := dialogue.ratings(name, list(found.keys[name]["ratings"])):
            found = found.rated(name, numbers)
    return found


def _draft_ranking(
    found: Survey,
    directions: dict[str, object],
    path: Path,
    language: str | None,
    yes: bool,
    dialogue: Dialogue,
) -> bool:
    """Try the draft, write it, and end with the questions that it leaves open. Tell if it is ready."""
    found, trial = _tried_without_groups(found, directions, dialogue.say)
    _show_trial(trial, dialogue.say)
    found = replace(found, settings=found.settings | trial.proposed).starting(trial.starts)
    if trial.refused:
        found = found.skipping(list(trial.refused))
        dialogue.say(
            f"Listed under period.skip, since they cannot be ranked: {listed(list(trial.refused), 60)}."
        )
        dialogue.say(list(trial.refused.values())[-1])
    lacking = {
        "a direction to": [name for name in found.indicators if name not in directions],
        "a number to each word of": found.unrated(directions),
    }
    gaps = " and ".join(f"{what} {listed(names)}" for what, names in lacking.items() if names)
    opposed = {
        name: r
        for name, r in trial.opposed.items()
        if not gaps and directions[name] in ("positive", "negative")
    }
    for name, r in opposed.items():
        dialogue.say(f"{name}, as {directions[name]}, goes against the others (r = {r:.2f}). Is it reversed?")
    _write(path, draft_spec(found, directions, opposed, path, language))
    has_questions = trial.has_questions
    if has_questions and not gaps:
        checked = dialogue.check(path, yes)
        if has_questions := not checked.is_ready:
            dialogue.say(str(checked))
    command = f"eigenrank {'check' if has_questions else 'evaluate'} {pasteable(path)}"
    if trial.spec.is_unfinished(trial.periods[0]):
        command += f" --period {trial.periods[-1]}"
    dialogue.say(f"Wrote {path}. {f'Give {gaps} in it, then run' if gaps else 'Next'}: {command}")
    return not gaps and not has_questions


def _tried_without_groups(
    found: Survey, directions: dict[str, object], say: Callable[[str], None]
) -> tuple[Survey, Trial]:
    """The draft with the rows that surely group others as its summaries, and its trial. Doubts are said."""
    trial, groups = _tried(found, directions), find_groups(found)
    if sure := [name for name, is_sure in groups.items() if is_sure]:
        proved, trial = trial.summaries, _tried(found.holding_out(sure), directions)
        # Some subtotals are proved only together, so listing one must not let the others back in.
        if lost := [name for name in proved if name not in trial.summaries + sure]:
            trial = _tried(found.holding_out(sure + lost), directions)
        found = found.holding_out(sure + lost)
        say(f"Listed under summaries, since they seem to group the other rows: {listed(sure + lost, 60)}.")
    if doubted := [name for name in groups if name not in trial.summaries + sure]:
        say(f"Ranked, but list under summaries any that groups other rows: {listed(doubted, 60)}.")
    return found, trial


def _tried(found: Survey, directions: dict[str, object]) -> Trial:
    """The draft's trial, with some numbers for the words that have none yet."""
    for name in found.unrated(directions):
        found = found.rated(name, range(len(found.keys[name]["ratings"])))
    try:
        return try_ranking(found, directions)
    except InputError as error:
        raise InputError(
            f"{error}\nNo spec was written. "
            "Leave a column out with --skip COLUMN, or give any key of source as --source KEY=VALUE. "
            "If init misread the table, see its --help."
        ) from None


def _write(spec: Path, text: str) -> None:
    spec.parent.mkdir(parents=True, exist_ok=True)
    spec.write_text(text, "utf-8")


def _show_understanding(found: Survey, path: Path, say: Callable[[str], None]) -> None:
    """Say the spec's keys, why these are the entities, and what was left out."""
    for line in settings_lines(found, path.parent):
        say(line)
    if found.reasons:
        say(f"These are taken for the entities, since {'; '.join(found.reasons)}.")
    for name, why in found.left_out.items():
        say(f"Left out: {name} {why}.")


def _show_doubted_columns(found: Survey, settled: Sequence[str], say: Callable[[str], None]) -> None:
    """Name the indicators that may be an overall score, or the codes of categories."""
    known = set(map(fold_name, settled))
    if (score := possible_overall_score(found)) and fold_name(score) not in known:
        say(f"Taken for an indicator, but skip it if it is worked out from the others: {score}.")
    are_few = could_be_codes(found.values)
    doubted = [name for name in are_few.index[are_few] if fold_name(name) not in known]
    # Where most look like codes, they are ratings.
    if doubted and are_few.mean() <= 0.5:
        ranges = [f"{name} ({found.indicators[name]})" for name in doubted]
        say(f"Taken for indicators, but skip any whose numbers stand for categories: {listed(ranges, 60)}.")


def _show_trial(trial: Trial, say: Callable[[str], None]) -> None:
    """Say what the trial ranked, with its first rows, and what it left out or proposes."""
    periods = list(filter(None, trial.periods))
    span = f" in {periods[-1]}" if periods else ""
    if len(periods) > 1:
        span += f", the last of {len(periods):,} periods from {periods[0]}"
    say(f"{counted(trial.entities, 'entity', 'entities')} on {counted(trial.indicators, 'indicator')}{span}:")
    say(_as_table(trial.rows))
    for message in trial.ignored:
        say(message)
    if trial.incomplete:
        name, lacking = trial.most_lacked
        say(
            f"Not ranked, for their gaps: {trial.incomplete:,} more. The commonest gap is in {name}, for "
            f"{lacking:,} of them. Skip it, or set missing."
        )
    for name, period in trial.starts.items():
        say(f"Proposed: {name} counts from {period}, since it has no values before.")
    for key, value in trial.proposed.items():
        say(f"Proposed: {key}: {value}, since {COMMENTS[key]}.")
    if trial.summaries:
        say(f"Not ranked, as summaries by name or value: {listed(trial.summaries, 60)}.")


def _as_table(rows: pd.DataFrame) -> str:
    return rows.to_string(index=False, max_cols=7, max_colwidth=28, float_format="{:.9g}".format, na_rep="")
