"""Find what marks a row as a group of the others, such as a country among its regions."""

from itertools import takewhile

import numpy as np
import pandas as pd

from eigenrank.schemas.coercion import as_text
from eigenrank.sources.summary_names import is_country
from eigenrank.sources.survey import clues
from eigenrank.sources.survey.columns import Kind
from eigenrank.sources.survey.readings import Reading
from eigenrank.sources.survey.tables import MOST_MARKED

# The names of marks that count only if the values bear them out begin with this.
UNUSUAL = "unusual "


def group_marks(reading: Reading, ids: pd.Index) -> pd.DataFrame | None:
    """Each entity's `name`, and the weight of each mark that it has: 2 if strong, and 1 if weak."""
    if not 1 < len(ids) <= MOST_MARKED:
        return None
    codes = names = ids.to_series()
    indents, bold, by_column = pd.Series(0, ids), pd.Series(0, ids), {}
    if entity := reading.entity:
        stubs = takewhile(lambda each: each.kind != Kind.NUMBERS, reading.axes.columns)
        cells = {each: as_text(each.cells) for each in (*stubs, reading.label or entity)}
        # The ids are as a run reads them.
        keys = as_text(entity.cells).str.replace("\N{NO-BREAK SPACE}", " ")
        keys = keys.str.replace('^="(.*)"$', r"\1", regex=True)
        firsts = {each: own.groupby(keys).first().reindex(ids) for each, own in cells.items()}
        names = firsts[reading.label or entity].fillna(codes)
        looks = reading.axes.tables.first.looks((reading.label or entity).name)
        indents, bold = (names.map(looks[each]).fillna(0) for each in ("indent", "bold"))
        for each, own in firsts.items():
            is_key = each.kind == Kind.COUNTER or each is reading.label
            by_column[f"no {each.name}"] = (
                (1 + is_key) * ids.isin(keys) * (own.isna() | own.fillna("").map(clues.is_blank))
            )
            # A column of levels, in any language, has one word for most rows and others for their groups.
            if 2 * (counts := own.value_counts()).max() > len(ids):
                by_column[UNUSUAL + each.name] = own.notna() & (own != counts.idxmax())
    head = reading.axes.tables.first.head
    title = " ".join(head.titles[: head.top])
    has_codes = bool(reading.label or (entity and entity.is_code)) and not _are_numbered(codes)
    begins_next = [after.startswith(code) for code, after in zip(codes, [*codes[1:], ""], strict=True)]
    marks = {
        # In alphabetical order, Georgia may come first or last by chance.
        "country": (2 - names.is_monotonic_increasing) * names.map(is_country),
        "average or target": 2 * names.map(clues.names_yardstick),
        "compass": 2 * names.map(clues.is_compass_region),
        "less indented": 2 * (indents < indents.median()),
        "stem of the next code": has_codes * np.array(begins_next),
        "shorter code": has_codes * (codes.str.len() < codes.str.len().median()) * ~codes.str.isdecimal(),
        "round code": has_codes * codes.str.fullmatch(r".{2,}000|0+"),
        # A league table may have its leaders in bold.
        "bold": bold,
        "capitals": names.str.isupper() & (names.str.len() > 4),
        "in the title": names.map(lambda name: len(name) > 3 and name in title),
        "word for a group": names.map(clues.names_group),
    }
    return pd.DataFrame(marks | by_column, ids).astype(int).assign(name=names)


def _are_numbered(codes: "pd.Series[str]") -> bool:
    """Whether the codes only count, so that S1 is no group of S10 and S11."""
    numbers = codes.str.extract(r"^\D*([1-9][0-9]*)$")[0].astype(float)
    return bool(numbers.notna().all() and numbers.is_unique and numbers.max() <= 2 * len(codes))


def has_unnamed_groups(reading: Reading) -> bool:
    """Whether the rows with no entity are those of the groups that the column before it names.

    Either every group has one, or they have names that no entity's row has, such as Total North.
    """
    columns, entity = reading.axes.columns, reading.entity
    if not entity or not entity.blanks or entity is columns[0]:
        return False
    before = columns[columns.index(entity) - 1]
    is_bare = as_text(entity.cells).isna().to_numpy()
    bare, named = ({*before.codes[rows]} for rows in (is_bare, ~is_bare))
    are_apart = not bare & named and not before.blanks and 2 * len(named) < entity.count
    return are_apart or len(bare) == before.count > 1
