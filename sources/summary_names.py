"""Names of rows that sum up others: totals, statistics, and official groups of countries."""

from functools import cache

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenrank.schemas.text import to_arrow
from eigenrank.sources.names import TOTAL, fold_name

_STATISTIC = (
    r"m[ií]nim(?:um|o)|m[aá]xim(?:um|o)|m[eé]dian[ae]?|avg|std\.? ?dev|stdev|standard deviation"
    r"|mittelwert|durchschnitt|moyenne|promedio|média|gemiddelde|totaal|totalt|razem|ogółem"
    r"|итого|всего|среднее|toplam|합계|평균|最[大小高低][值値]|中位数|中央値|均值|标准差"
)
_SUMMARY = (
    rf"(?i)^(?:{_STATISTIC})\.?\s*[:：]?$|\S (?:average|avg\.?|mean|median)$|durchschnitt$"
    r"|^(?:average|mean) (?:of |\()|^(?:moyenne|promedio|m[eé]dia|total) (?:na[ctz]ional|g[eé]n[eé]ral)"
    r"|^(?:weights?|weighting|权重)(?: ?\(%\))?$"
    r"|平均(?:值|数|水平)?$|^全\s*[国省市区县]$|^(?:world|monde|welt|世界|全球|oecd)(?: members|\s*\(.*\))?$"
    r"|^all (?:countries|regions|states|provinces|suppliers|branches|areas)$|^owid_(?:wrl|[a-z]{2}c)$"
    # All Saints is a name, and ALL a code.
    r"|^(?-i:\(?[Aa]ll\)?|All [a-z ]+)$|^(?:city|county|district|state|system|company)[ -]?wide$|^全[部体]$"
    r"|^eu[ -]?2[78](?:_\d{4})?$|^european union\b|^euro ?(?:area|zone)\b"
    r"|^(?:high|low|(?:lower |upper |low & )?middle)[ -]income(?: countries)?$"
)
# Alone, Max could be a person, and Target a company.
_PAIRS = (("min", "max"), ("weights?|weighting|权重", "targets?|goal|目标值?"))
# The parts of China, among its provinces.
_ZONES = r"^(?:[东中西]\s*部|东\s*北)(?:\s*地\s*区)?$"
# These could be someone's sales regions or codes, so they count only among countries.
_GROUP = (
    r"(?i)\b(?:africa|asia|europe|americas?|oceania|pacific|caribbean|middle east|arab (?:world|states)"
    r"|income|small (?:island|states)|countries|economies|regions|ida|ibrd|dividend|fragile|developing"
    r"|developed|not classified|human development|efta|asean|brics|g7|g20)\b|^e(?:u|e?a)(?:[ -]?\d\d.*)?$"
    r"|^(?:afe|afw|arb|ceb|css|eap|ear|eas|eca|ecs|emu|euu|fcs|hic|hpc|ibd|ibt|ida|idb|idx|inx|lac|lcn"
    r"|ldc|lic|lmc|lmy|lte|mea|mic|mna|nac|oed|oss|pre|pss|pst|sas|ssa|ssf|sst|tea|tec|tla|tmn|tsa|tss"
    r"|umc|wld)$"
)
# Larger tables come from systems, which write no summaries but totals.
_MOST_NAMES = 20_000


def is_summary(names: "pd.Series[str]") -> NDArray[np.bool_]:
    """Names such as Total, Median or EU27; and, among countries, such as South Asia."""
    if len(names) > _MOST_NAMES:
        return _matches(names, TOTAL)
    found = _matches(names, f"{TOTAL}|{_SUMMARY}")
    for pair in ([_matches(names, rf"(?i)^(?:{name})\.?:?$") for name in each] for each in _PAIRS):
        found |= np.any(pair, axis=0) & all(each.any() for each in pair)
    zones, groups = _matches(names, _ZONES), _matches(names, _GROUP)
    found |= zones & (len(names) > 3 * zones.sum())
    if 0 < 2 * groups.sum() < len(names) and are_countries(names[~groups].dropna().unique().tolist()):
        groups[groups] = [_letters(name) not in _countries() for name in names[groups]]
        found |= groups
    return found


def are_countries(names: list[str]) -> bool:
    """Whether most are the name or ISO code of one. AL and MG are codes; Al and Mg are not."""
    possible = (name for name in names if len(name) > 3 or not name.istitle())
    return 2 * sum(_letters(name) in _countries() for name in possible) > len(names)


def _letters(name: str) -> str:
    """So that South.Africa and South Africa* are the country."""
    return "".join(filter(str.isalnum, fold_name(name)))


def _matches(names: "pd.Series[str]", pattern: str) -> NDArray[np.bool_]:
    return np.array(pc.match_substring_regex(to_arrow(names), pattern).fill_null(False))


@cache
def _countries() -> frozenset[str]:
    import pycountry

    keys = ("name", "official_name", "common_name", "alpha_2", "alpha_3")
    names = {_letters(getattr(country, key, "")) for country in pycountry.countries for key in keys}
    return frozenset(names - {""} | {name.replace("south", "s") for name in names if name})
