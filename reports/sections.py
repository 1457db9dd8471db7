"""The sections that every form of the report shares, in the order in which a paper presents them.

To add one, write a function that yields its blocks, and list it here. One that does not apply yields none.
"""

from collections.abc import Callable, Iterator, Sequence

import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.reports.blocks import Block
from eigenrank.reports.coupling_tables import coupling_coordination
from eigenrank.reports.factor_tables import factor_analysis
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.indicator_system import descriptive_statistics, indicator_system
from eigenrank.reports.method_working import topsis_working, weight_working
from eigenrank.reports.obstacle_tables import obstacles
from eigenrank.reports.score_tables import dimension_scores, panel_scores

# From a group, the language, and the ranked entities that there is room for.
Section = Callable[[GroupResults, Texts, pd.DataFrame], Iterator[Block]]

DATA = (indicator_system, descriptive_statistics)
WORKING = (weight_working, factor_analysis, topsis_working)
ANALYSES = (panel_scores, dimension_scores, coupling_coordination, obstacles)


def blocks_of(sections: Sequence[Section], group: GroupResults, text: Texts, most: int) -> Iterator[Block]:
    """The sections' blocks, for the best so many entities. A section that leaves some out says so."""
    entities = group.ranked[:most]
    for section in sections:
        blocks = list(section(group, text, entities))
        yield from blocks
        headings = {each.heading for block in blocks for each in block.table}
        if len(group.ranked) > most and text("entity") in headings:
            yield Block("paragraph", text("cut", count=most))
