"""Every text in messages/ can be filled in, and its nouns and verbs agree with its counts."""

import re
from enum import Enum
from importlib import import_module
from pkgutil import iter_modules
from string import Formatter

import pytest

import eigenrank.messages
from eigenrank.messages.words import Words

# A count is a field with the format of a whole number, or one of these without a format.
COUNT = r"\{(?:\w+:\+?(?:,|,\.0f|g|\.10g)|n|p|k|count|least|most|total|parts|lags|components|retained)\}"
ADJECTIVES = (
    r"(?: (?:source|training|normal|labelled|complete|more|ranked|standard|decimal|new|heaviest|retained))*"
)
NO_PLURALS = r"(?!(?:is|was|has|as|its|this|series|across)\b)"
PLURAL_VERB = r" (?:are|were|have)\b"
FIXED_PLURAL = re.compile(
    rf"{COUNT}{ADJECTIVES}(?: {NO_PLURALS}[a-z]+s\b|{PLURAL_VERB})"
    rf"|(?<!of ){COUNT}{ADJECTIVES} \{{\w+:\w+/\w+\}}(?:,[^,.]*,)?{PLURAL_VERB}"
)


def texts_in(value):
    if isinstance(value, tuple) and list(map(type, value)) == [str, str]:
        yield Words(*value)
    elif isinstance(value, dict):
        for each in value.values():
            yield from texts_in(each)
    elif isinstance(value, type) and issubclass(value, Enum):
        yield from (each.value.message for each in value)


def all_texts():
    modules = [
        import_module(f"eigenrank.messages.{each.name}") for each in iter_modules(eigenrank.messages.__path__)
    ]
    values = [value for each in modules for name, value in vars(each).items() if not name.startswith("__")]
    texts = {words for value in values for words in texts_in(value)}
    assert len(texts) > 500
    return texts


@pytest.mark.parametrize(
    ("count", "expected"),
    [(0, "0 entities are"), (1, "1 entity is"), (2, "2 entities are"), (1_001, "1,001 entities are")],
)
def test_a_noun_agrees_with_its_count_alone_or_in_a_list(count, expected):
    words = Words("{n:,} {n:entity is/entities are}", "{n:,} 个对象")
    assert words.say("en", n=count) == words.filled(n=count).en == expected
    assert words.filled_each(2, n=[count, 1])[0] == [expected, "1 entity is"]


@pytest.mark.parametrize(
    "text",
    [
        "{n} entities",
        "{count:,} source rows",
        "{count:,} were kept",
        "{n} {n:row/rows}, from {first}, have gaps",
    ],
)
def test_the_sweep_notices_a_fixed_plural(text):
    assert FIXED_PLURAL.search(text)


def test_no_count_is_followed_by_a_fixed_plural():
    assert sorted(each.en for each in all_texts() if FIXED_PLURAL.search(each.en)) == []


def test_both_languages_give_the_same_figures():
    def fields(text):
        return {name for _, name, _, _ in Formatter().parse(text) if name}

    # A library's error is quoted in English only.
    assert [each for each in all_texts() if fields(each.en) - {"cause"} != fields(each.zh) - {"cause"}] == []
