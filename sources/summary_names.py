"""Names of rows that sum up others: totals, statistics, and official groups of countries."""

import gettext
import re
from functools import cache

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenrank.schemas.text import to_arrow
from eigenrank.sources.names import TOTAL, fold_name

# How strongly a name suggests a summary: not at all, by a part of it, as a whole, or beyond doubt.
ORDINARY, PARTLY, POSSIBLY, SURELY = range(4)

_TOTALS = (
    r"^(?:(?:grand |sub-? ?)total(?:s|e)?|totals|gesamt|insgesamt|average|mean|[共累]\s*[计計]|汇总|平均值?)"
    r"\s*[:：]?$|^total(?:\s*[:：]$| of | for |,? all\b| \()|[合总總小]\s*[计計]\s*[:：]?$"
    # This is the ending by which eigenrank tells apart totals that share a name.
    r"| \(total(?: \d+)?\)$"
)
_STATISTIC = (
    r"m[ií]nimum|maximum|median|médiane|avg|std\.? ?dev|stdev|standard deviation|mittelwert|moyenne|promedio"
    r"|gemiddelde|totaal|totalt|ogółem|итого|всего|среднее|toplam|합계|평균|最[大小高低][值値]|中位数|中央値"
    r"|均值|标准差"
)
_SCOPES = (
    r"national|overall|state|regional|global|world|oecd|eu|group|company|industry|sector|(?:un)?weighted"
)
_SUMMARIES = (
    rf"^(?:{_STATISTIC})\.?\s*[:：]?$|^(?:{_SCOPES}) (?:average|avg\.?|mean|median|total)$|durchschnitt$"
    r"|^(?:average|mean) (?:of |\()|^(?:moyenne|promedio|m[eé]dia|total) (?:na[ctz]ional|g[eé]n[eé]ral)e?$"
    r"|平均(?:值|数|水平)?$|^(?:전국|소?계)$|^全\s*[国省市区县]$|^全[部体]$|^(?:world|世界|全球"
    r"|oecd)(?: members|\s*\(.*\))?$"
    r"|^(?-i:\(?[Aa]ll\)?)$|^all (?:countries|regions|states|provinces|suppliers|branches|areas)$"
    r"|^owid_(?:wrl|[a-z]{2}c)$|^eu[ -]?2[78](?:_\d{4})?$|^(?:european union|euro ?(?:area"
    r"|zone))(?:\s*[-–(].*)?$"
    r"|^(?:high|low|(?:lower |upper |low & )?middle)[ -]income(?: countries)?$"
    r"|^(?:weight(?:s|ing)?|gewichtung|pondération|权重)(?: ?\(?%\)?)?:?$"
)
# Total is an oil company, Máximo a person, and Welt a newspaper. All Saints is a name, and ALL a code.
_SHARED_WITH_OTHERS = (
    r"^(?:totale?|sum|summe|overall|m[ií]nimo|m[aá]ximo|median[ae]|média|razem|monde|welt)"
    r"\.?\s*[:：]?$|^(?-i:All [a-z ]+)$|^(?:city|county|district|state|system|company)[ -]?wide$"
    r"|\S (?:average|avg\.?|subtotal|sub-total)$"
)
_PARTS = r"\S (?:total|mean|median)$|\S\pZ[计計]$|^(?:european union|euro ?(?:area|zone))\b"
# Alone, Max could be a person, and Target a company.
_PAIRS = (("min", "max"), ("weights?|weighting|权重", "targets?|goal|目标值?"))
# The parts of China, among its provinces.
_ZONES = r"^(?:[东中西]\s*部|东\s*北)(?:\s*地\s*区)?$"
# These could be someone's sales regions or codes, so they count only among countries.
_GROUP_WORDS = (
    r"africa|asia|europe|americas?|oceania|pacific|caribbean|middle east|arab (?:world|states)|income"
    r"|small (?:island|states)|countries|economies|regions|ida|ibrd|dividend|fragile|developing|developed"
    r"|not classified|human development|efta|asean|brics|g7|g20"
)
_QUALIFIERS = (
    r"(?:north|south|east|west)(?:ern)?|central|latin|sub|saharan|middle|and|the|of|excluding|only|other|least"
    r"|very|high|medium|low|lower|upper|total|blend|island|states|baltics|early|late|pre|post|demographic"
    r"|heavily|indebted|poor|hipc|un|classification|conflict|affected|situations"
)
_GROUP_CODES = (
    r"^e(?:u|e?a)(?:[ -]?\d\d.*)?$|^(?:afe|afw|arb|ceb|css|eap|ear|eas|eca|ecs|emu|euu|fcs|hic|hpc"
    r"|ibd|ibt|ida"
    r"|idb|idx|inx|lac|lcn|ldc|lic|lmc|lmy|lte|mea|mic|mna|nac|oed|oss|pre|pss|pst|sas|ssa|ssf|sst|tea|tec|tla"
    r"|tmn|tsa|tss|umc|wld)$"
)
# These head the statistics of their parts as a country does, but are not in the list of ISO 3166.
_OTHER_WHOLES = ("England", "England and Wales", "Scotland", "Wales", "Great Britain", "Russia", "Turkey")
# These are in that list, but mostly stand among the parts of another country.
_TERRITORIES = "AS AW AX CW FO GF GG GI GL GP GU HK IM JE MO MP MQ NC PF PR RE SX TW VI YT"
# Any name that a summary could have, whole or in part.
SUMMARY = f"{TOTAL}|{_TOTALS}|{_SUMMARIES}|{_SHARED_WITH_OTHERS}|{_PARTS}"
_LANGUAGES = (
    "ar bg cs da de el es et fi fr he hr hu id is it ja ko lt lv nb_NO nl pl pt pt_BR ro ru sk sl sr sv "
    "th tr uk vi zh_CN zh_TW"
)
# Larger tables come from systems, which write no summaries but totals.
_MOST_NAMES = 20_000


def suggestion_of(names: "pd.Series[str]") -> NDArray[np.int8]:
    """How strongly each name suggests a summary, from ORDINARY to SURELY."""
    levels = np.zeros(len(names), np.int8)
    is_large = len(names) > _MOST_NAMES
    if len(rows := np.flatnonzero(_matches(names, TOTAL if is_large else SUMMARY))):
        levels[rows] = _by_own_words(names.iloc[rows])
    if is_large:
        return levels
    for first, second in ([rf"^(?:{name})\.?:?$" for name in each] for each in _PAIRS):
        if (is_first := _matches(names, first)).any() and (is_second := _matches(names, second)).any():
            levels[is_first | is_second] = SURELY
    zones, groups = _matches(names, _ZONES), _matches(names, rf"\b(?:{_GROUP_WORDS})\b|{_GROUP_CODES}")
    levels[zones & (len(names) > 3 * zones.sum())] = SURELY
    if 0 < 2 * groups.sum() < len(names) and are_countries(names[~groups].dropna().unique().tolist()):
        groups[groups] = [_letters(name) not in _countries() for name in names[groups]]
        is_whole = _matches(names, rf"^(?:(?:{_GROUP_WORDS}|{_QUALIFIERS})\b\W*)+$|{_GROUP_CODES}")
        levels[groups] = np.maximum(levels, np.where(is_whole, SURELY, POSSIBLY))[groups]
    return levels


def _by_own_words(names: "pd.Series[str]") -> NDArray[np.int8]:
    """How strongly each name suggests a summary, whatever the other names are."""
    patterns = (f"{_TOTALS}|{_SUMMARIES}", _SHARED_WITH_OTHERS, _PARTS)
    return np.select([_matches(names, each) for each in patterns], [SURELY, POSSIBLY, PARTLY], ORDINARY)


def are_countries(names: list[str]) -> bool:
    """Whether most of the names are those of countries, or ISO codes. AL and MG are; Al and Mg are not."""
    possible = (name for name in names if len(name) > 3 or not name.istitle())
    return 2 * sum(_letters(name) in _countries() for name in possible) > len(names)


def is_country(name: str) -> bool:
    """Whether a name is that of a country, in English or another language of official statistics."""
    return (len(name) > 3 or not name.isascii()) and _letters(name) in _countries_in_any_language()


def _letters(name: str) -> str:
    """A name's letters alone, so that South.Africa, South Africa* and Gambia (the) are the country."""
    return "".join(filter(str.isalnum, re.sub(r"\bthe\b", "", fold_name(name))))


def _matches(names: "pd.Series[str]", pattern: str) -> NDArray[np.bool_]:
    return np.array(pc.match_substring_regex(to_arrow(names), pattern, ignore_case=True).fill_null(False))


@cache
def _countries_in_any_language() -> frozenset[str]:
    import pycountry

    keys = ("name", "official_name", "common_name")
    countries = [each for each in pycountry.countries if each.alpha_2 not in _TERRITORIES.split()]
    english = {getattr(country, key, country.name) for country in countries for key in keys}
    translations = (
        gettext.translation("iso3166-1", pycountry.LOCALES_DIR, [each]) for each in _LANGUAGES.split()
    )
    names = {each.gettext(name) for each in translations for name in english}
    return frozenset(map(_letters, [*english, *names, *_OTHER_WHOLES]))


@cache
def _countries() -> frozenset[str]:
    """The English names and the ISO codes of countries, as their `_letters`."""
    import pycountry

    keys = ("name", "official_name", "common_name", "alpha_2", "alpha_3")
    names = {_letters(getattr(country, key, "")) for country in pycountry.countries for key in keys}
    return frozenset(names - {""} | {name.replace("south", "s") for name in names if name})
