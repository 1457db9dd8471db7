"""Recognize a column of a few words, and draft the numbers that they stand for."""

import re

from eigenrank.schemas.coercion import NO_VALUE, TRUTHS
from eigenrank.sources.survey.columns import Column
from eigenrank.sources.written_numbers import are_numbers
from eigenrank.spec.indicators import fold_word

_MOST_WORDS = 7
_LONGEST_WORD = 30
# Each scale runs from its lowest word to its highest. Words that share a step are joined by a slash.
_SCALES = (
    "verypoor/verybad poor/bad/weak belowaverage fair/average/adequate/acceptable/satisfactory/ok "
    "aboveaverage good/strong verygood excellent/outstanding",
    "none verylow low/minor medium/moderate high/major veryhigh/severe critical",
    "stronglydisagree disagree neutral agree stronglyagree",
    "verydissatisfied dissatisfied neutral satisfied verysatisfied",
    "never rarely sometimes often/usually always",
    "fail/failed pass/passed",
    "bronze silver gold platinum",
    "很差 差/不合格/不及格 较差 基本合格 中/中等/一般/合格/及格 较好 良/良好/好 很好 优/优秀",
    "无 很低 低 较低 中/中等 较高 高 很高",
    "非常不满意/很不满意 不满意 一般 基本满意 满意 非常满意/很满意",
)


def few_words(column: Column) -> list[str]:
    """The column's words, each in one spelling, if they are few and each is used often; or else none."""
    words = list({fold_word(each): each for each in reversed(column.texts)}.values())
    words = [each for each in words if not re.match(NO_VALUE, each) or fold_word(each) in ("none", "无")]
    if not 2 <= len(words) <= min(_MOST_WORDS, len(column.cells) - 1):
        return []
    # Words that stand only at the head of their blocks name groups.
    if 4 * column.blanks > 3 * len(column.cells):
        return []
    return sorted(words) if max(map(len, words)) <= _LONGEST_WORD and are_numbers(words).mean() < 0.8 else []


def are_truths(words: list[str]) -> bool:
    """Whether the words are yes and no, which need no table."""
    return bool(words) and all(fold_word(each) in TRUTHS for each in words)


def known_ratings(words: list[str]) -> dict[str, int] | None:
    """A number from 1 upwards for each word, if they all lie on one familiar scale."""
    for scale in _SCALES if words else ():
        steps = {word: k for k, alike in enumerate(scale.split()) for word in alike.split("/")}
        if all(fold_word(each) in steps for each in words):
            used = sorted({steps[fold_word(each)] for each in words})
            numbered = {each: used.index(steps[fold_word(each)]) + 1 for each in words}
            return dict(sorted(numbered.items(), key=lambda pair: pair[1]))
    return None
