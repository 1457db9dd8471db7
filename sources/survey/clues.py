"""What a name or a cell suggests."""

import re
import unicodedata
from collections.abc import Collection

from eigenrank.sources.names import fold_name


class Clue:
    """Words that a name may have, in several languages."""

    def __init__(self, pattern: str) -> None:
        self._pattern = re.compile(pattern)

    def __call__(self, name: str) -> bool:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name)
        return bool(self._pattern.search(fold_name(spaced)))

    def fits_most(self, names: Collection[str]) -> bool:
        return 2 * sum(map(self, names)) > len(names)


_ENTITIES = (
    "country|economy|region|state|province|city|county|district|geo|ref area|location|entity|supplier|vendor"
    "|branch|store|school|hospital|company|firm|airline|plant|site|land|pays|país|town|municipality"
)
names_entities = Clue(rf"\b(?:{_ENTITIES}|countries)s?\b|地区|省份|城市|国家|供应商|公司|企业")
# Whole numbers under "store" are ids, and under "stores" a count.
is_kind_of_entity = Clue(
    rf"^(?!economy|land|location)(?:{_ENTITIES}|account|customer|department|warehouse|cost cent(?:er|re))$"
)
is_place_or_firm = Clue(r"[省市县縣州県区區시군구]$|公司|\b(?:county|district|ltd|inc|gmbh|llc|plc)\b")
is_quantity = Clue(
    r"[%率额]|[(（].*[)）]|\b(?:rate|ratio|per|share|index|score|number of|margin|costs?|sales|value)\b"
)
names_indicators = Clue(
    r"^(?!.*attribute).*(?:\b(?:indicator|indic|series|variable|measure|metric|kpi|na item|subject|indikator"
    r"|indicat(?:eur|ore)|indicador|kennzahl|kriterium|criteri(?:on|a))s?\b|指标|指標|科目|항목|показател)"
)
names_name = Clue(
    r"\b(?:name|label|nom|nombre|nome|naam|navn|namn|nazwa|bezeichnung|libellé)\b|name$|名称|简称"
)
names_time = Clue(
    r"year|quarter|month|period|date|\bday\b|\btime|jahr|ann[ée]e|año|\bfy\b|\bqtr\b|[年季月期]|时间|연도|시점"
    r"|^ปี"
)
names_calendar = Clue(r"^(?:year|quarter|month|week|day|weekday|date|season|年份?|月份?|季度|日期|星期)$")
names_date = Clue(r"date|datum|\bday$|period|month$|日期")
names_part_of_year = Clue(r"^(?:quarter|qtr|q|季度)$|^(?:month|月份?)$")
names_stamp = Clue(r"updat|export|extract|download|modified|printed|generated|loaded|retrieved|更新|导出")
_CODES = (
    r"id|code|no|nr|key|zip|fips|iso ?\d?|m49|postcode|plz|phone|fax|duns|sic|naics|nace|gics|ticker|isin|cik"
    r"|c[oó]d(?:igo|ice)?|k[oó]de?|nummer|код"
)
names_id = Clue(
    rf"^(?!(?:count|sum|number|average) of )(?:.*\b(?:{_CODES})\.?(?: \(.*\))?$"
    r"|(?:id|code|c[oó]d(?:igo|ice)?|k[oó]de?|код)\b|.*(?:\w number| #)$)"
    r"|编号|代码|编码|邮编|코드|コード|番号|番$"
)
names_counter = Clue(
    r"^(?:column [a-z]+|unnamed.*|index|index level \d+|level 0|#|no\.?|nr\.?|row(?: id)?|rownames|序号"
    r"|s[lr]?[./] ?no?\.?|n[°o]|stt)$"
)
names_coordinate = Clue(
    r"\b(?:lat|lon|lng|latitude?|longitude?|easting|northing)\b|^long$|[经纬緯経]度|[위경]도"
)
names_rank = Clue(
    r"\b(?:rank(?:ing)?|rang|platz|posici[oó]n|quartile|quintile|decile)\b|排名|名次|位次|順位|순위"
)
names_summary = Clue(
    r"^(?:(?:grand )?total|average|overall|(?:overall|total|final|weighted|composite) (?:score|index|points)"
    r"|gesamt(?:note|punktzahl)?|合计|总计|总得?分|平均分?|综合(?:得分|评分|指数))(?: ?\(.*\))?$"
)
names_overall = Clue(
    r"\b(?:overall|composite|(?:total|final|weighted) score|[ií]nd(?:ex|ice))\b|^score$|综合|总得分"
)
names_uncertainty = Clue(
    r"\b(?:st(?:an)?d(?:ard)?\.? ?err(?:or)?|r?s\.?e\.?|moe|conf|[lu]c[il])$|^(?:lower|upper)$"
    r"|\b(?:low(?:er)?|upper|high(?:er)?) (?:bound|limit|estimate)$"
    r"|margin of error|standard error|confidence (?:interval|limit)|\d ?% ?(?:ci|ic|ki)\b"
    r"|\b(?:ci|ic)\W+(?:low|upp|high|9\d)|\b(?:low(?:er)?|upper|high) ci\b|coefficient of variation|标准误"
)
names_basis = Clue(
    r"\b(?:numerator|denominator|sample size|unweighted (?:base|n|count)|footnotes?)$|^n(?: break)?$|样本量"
    r"|\b(?:sampl\w+|final|survey|design|analysis)\b.* weight$|wgt$"
)
names_class = Clue(r"classification\b|\b(?:industry|sector) code")
_CATEGORIES = (
    r"sector|type|kind|category|class|group|cluster|segment|ownership|industry|region|division"
    r"|zone|locale|sex|gender|typ|tipo|kategorie|cat[eé]gor(?:ie|[ií]a)|secteur|branche"
)
# These are codes only over a few small numbers: "Jobs in the sector" is a count.
names_category = Clue(
    rf"^(?:{_CATEGORIES}) (?:of|de) |(?<!per )\b(?:{_CATEGORIES})(?: ?\(.*\))?$|(?:类型|类别|性质|区分|種別)$"
)
# The name of what is worked out from other lines of an account.
names_result = Clue(
    r"\b(?:profit|loss|net (?:income|earnings|result)|ebit(?:da)?|margin|balance|surplus|difference|variance"
    r"|equity|(?:sub)?total|saldo|solde|résultat|summe)\b|gewinn|ergebnis|利润|利益|差额|[合小][计計]"
)
names_change = Clue(r"change|growth|\b(?:var|diff|vs|yoy|δ)|veränderung|évolution|增[长减幅速]|[同环]比|比上")
# What makes a column last year's value, say, of the one that has the rest of its name.
EARLIER = re.compile(
    r"\b[fc]y ?-\d\b|\b(?:prior|prev(?:ious|\.)?|last) (?:year|quarter|month|period)\b|\b[pl]y\b|vorjahr"
    r"|上年|去年|上期|前年"
)
# An ending that makes a column the bound of the one that has the rest of its name.
BOUND = re.compile(r"(?i)[ _.-]*(?:low(?:er)?|high|upper|[lu]ci|[lu]b|se|moe)$")
names_level = Clue(
    r"^(?:geo(?:graph\w+)?|area|location|org\w*)? ?(?:level|type)$|^geography$|ebene$|\bnive(?:au|l)\b|nível"
    r"|geogr[aá]fic|层级"
)
is_higher_level = Clue(
    r"^(?:country|nation(?:al)?|regi(?:on|onal|ón|ão)|région|state|province|total|bund|land|país|全国|省)$"
    r"|^(?:nuts|itl)"
)
is_lower_level = Clue(
    r"^(?:munic[ií]p|local auth|district|county|commune|comune|kommun|gemeinde|kreis|branch|store)"
)
names_values = Clue(r"^(?:(?:obs )?value|val|estimate|wert|valeur|valor|数?值|指标值|估计值)$")
names_transactions = Clue(r"order|invoice|transaction|ticket|shipment|receipt|delivery|\bpo\b|订单|单号|流水")
# The label of the whole, in a breakdown by sex, age or the like.
is_whole = Clue(
    r"(?:^|: |^sex )(?:t|tot|total[et]?|totaal|all(?: \w+){0,2}|both(?: sexes)?|ambos(?: \w+)? sexos|persons"
    r"|overall|insgesamt|gesamt|zusammen|ensemble|i alt|yhteensä|ogółem|celkem|spolu|összesen|toplam|всего"
    r"|begge kjønn|båda könen|[合总總][计計数]|総数|男女[计計]|計|계|합계|전체|全部)$|^total(?:,| -| \() ?\w"
)
_is_positive = Clue(r"^(?:正向?(?:指标)?|效益型|\+|positive|benefit|higher is better)$")
_is_negative = Clue(r"^(?:[负逆]向?(?:指标)?|成本型|[-−]|negative|cost|lower is better)$")
_COMPASS = (
    r"(?:north|south|east|west|mid|midland)(?:s|ern)?|central|cent(?:re|er|ro)|nord|sud|süd|est|ost|ouest|ovest"
    r"|mitte|norte|sur|sul|este|oeste|leste|nordeste|noroeste|sudeste|sureste|isole|mezzogiorno|noord|zuid|oost"
    r"|[华華东東西南北中][东東西南北中部]"
)
is_compass_region = Clue(rf"^(?:região |región )?(?:(?:{_COMPASS})[ &-]*)+(?:region|zone|area|地?区)?$")
names_yardstick = Clue(
    r"^(?:average|avg|moyenne|promedio|média|mittelwert|durchschnitt|gemiddeld|średnia)\b|平均|均值"
    r"|^(?:target|goal|benchmark|ziel|objectif|\(blank\))s?$|^(?:目标|标准)值?$"
)
names_group = Clue(
    r"^(?!.*\b(?:ltd|inc|gmbh|llc|plc|co)\b).*"
    r"\b(?:regi(?:on|ón|ão|one)|région|zone|division|округ|total[et]?|summe|gesamt|ensemble|all|overall|whole"
    r"|na[tc]ional|network|target|goal|benchmark|budget|standard|others?|unknown|unassigned"
    r"|not (?:stated|specified|allocated))\b"
    r"|[地大片]区$|^全|目标|标准|其他"
)
is_unit = Clue(
    r"^[(\[].*[)\]]$|^(?:[%$€£¥]|[万亿千]?[元人个吨]|没有单位|eur|usd|days|percent|number|no\."
    r"|anzahl|prozent|aantal|antal|nombre|número)$"
)

# Other words among numbers, such as "see note", may stand for a value.
marks_no_value = Clue(
    r"^\D{1,4}$|^#\D+$|^(?:not (?:available|applicable|reported|ranked)|no data|suppressed|confidential)$"
)

_NO_VALUE = re.compile(r"(?i)[-–—.:?/]*(?: [a-z]{1,3})?|#n/a .*|#?n[/.]?a\.?|nan|null")


def direction_in(label: str) -> str | None:
    """The direction that a label in the header gives its indicator, if any."""
    return "positive" if _is_positive(label) else "negative" if _is_negative(label) else None


def qualifies_a_value(name: str) -> bool:
    """Whether a name is that of a rank, an uncertainty or a basis, which stands beside the value itself."""
    return names_rank(name) or names_uncertainty(name) or names_basis(name)


def is_blank(text: str) -> bool:
    """Whether a cell is empty, or has a mark for no value."""
    return bool(_NO_VALUE.fullmatch(unicodedata.normalize("NFKC", text).strip()))


def is_year(text: str) -> bool:
    return bool(re.fullmatch(r"(?:19|20)\d\d", text.strip()))
