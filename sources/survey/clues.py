"""What a name or a cell suggests."""

import re
import unicodedata

from eigenrank.sources.names import fold_name


class Clue:
    """Words that a column's name may have, in several languages."""

    def __init__(self, pattern: str) -> None:
        self._pattern = re.compile(pattern)

    def __call__(self, name: str) -> bool:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name)
        return bool(self._pattern.search(fold_name(spaced)))


_ENTITIES = (
    "country|economy|region|state|province|city|county|district|geo|ref area|location|entity|supplier|vendor"
    "|branch|store|school|hospital|company|firm|airline|plant|site|land|pays|país"
)
names_entities = Clue(rf"\b(?:{_ENTITIES}|countries)s?\b|地区|省份|城市|国家|供应商|公司|企业")
# Whole numbers under "store" are ids, and under "stores" a count.
is_kind_of_entity = Clue(rf"^(?!economy|land|location)(?:{_ENTITIES})$")
names_summary = Clue(r"^(?:(?:grand )?total|average|合计|总计|总分|平均分?)$")
names_indicators = Clue(
    r"\b(?:indicator|indic|series|variable|measure|metric|kpi|na item|subject|indikator|indicateur|indicador"
    r"|kennzahl|criteri(?:on|a))s?\b|指标"
)
names_time = Clue(
    r"year|quarter|month|period|date|\bday\b|\btime|jahr|ann[ée]e|año|\bfy\b|\bqtr\b|[年季月期]|时间"
)
names_calendar = Clue(r"^(?:year|quarter|month|week|day|weekday|date|season|年份?|月份?|季度|日期|星期)$")
names_date = Clue(r"date|datum|\bday$|period|month$|日期")
names_part_of_year = Clue(r"^(?:quarter|qtr|q|季度)$|^(?:month|月份?)$")
names_stamp = Clue(r"updat|export|extract|download|modified|printed|generated|loaded|retrieved|更新|导出")
names_id = Clue(r"\b(?:id|code|no|nr|key|zip|fips|iso ?\d?|m49)\.?$|^id\b|\w number$|编号|代码|编码")
names_counter = Clue(
    r"^(?:column [a-z]+|unnamed.*|index|index level \d+|level 0|#|no\.?|nr\.?|row(?: id)?|rownames|序号)$"
)
names_rank = Clue(r"\brank(?:ing)?\b|\brang\b|排名|名次|位次")
names_values = Clue(r"^(?:(?:obs )?value|val|wert|valeur|valor|数?值|指标值)$")
names_transactions = Clue(r"order|invoice|transaction|ticket|shipment|receipt|delivery|\bpo\b|订单|单号|流水")

_NO_VALUE = re.compile(r"(?i)[-–—.:?/]*(?: [a-z]{1,3})?|#?n[/.]?a\.?|nan|null")


def is_blank(text: str) -> bool:
    """Empty, or a mark for no value."""
    return bool(_NO_VALUE.fullmatch(unicodedata.normalize("NFKC", text).strip()))


def is_year(text: str) -> bool:
    return bool(re.fullmatch(r"(?:19|20)\d\d", text.strip()))


def is_instant(text: str) -> bool:
    return bool(re.match(r"\d{4}-\d\d-\d\d[T ]\d", text))
