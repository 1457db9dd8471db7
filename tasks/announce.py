"""Show what a flow run published in Prefect's log and as its artifacts."""

import json
import re

import pandas as pd
from prefect.artifacts import create_markdown_artifact

from eigenrank.messages.errors import listed
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.fingerprints import fingerprint
from eigenrank.tasks.publication import Publication
from eigenrank.tasks.runtime.flow_run import in_flow_run, log, tell_operator
from eigenrank.tasks.runtime.step import step

_MOST_ROWS = 100
_SHOWN = {
    "ranking": ["group_name", "rank", "entity_label", "score", "rank_low", "rank_high", "status"],
    "verdicts": ["group_name", "verdict", "reasons"],
    "findings": ["group_name", "severity", "code", "message"],
    "revisions": ["group_name", "entity", "rank_before", "rank"],
}


@step
def announce(publication: Publication, spec: Spec) -> None:
    """In a flow run, log what was published, and attach each period's ranking, verdict and findings.

    Args:
        publication: The result of `publish`.
    """
    if not in_flow_run():
        return
    if published := publication.periods("current"):
        tell_operator(f"{spec.name}: published {listed(published) or 'the ranking'}.")
    for note in publication.notes():
        log(note)
        tell_operator(f"{spec.name}: {note}")
    for run in publication.runs:
        if run.has_results:
            tables = run.tables | {
                "revisions": publication.revisions[publication.revisions["run_id"] == run.run_id]
            }
            tables["findings"] = tables["findings"].sort_values("severity", ascending=False, kind="stable")
            title = f"{spec.name} {run.period} ({publication.states[run.run_id]})"
            for name, columns in _SHOWN.items():
                if name != "revisions" or len(tables[name]):
                    create_table_artifact(
                        spec.name,
                        f"{run.period} {name.removesuffix('s') if name == 'verdicts' else name}",
                        f"{title}: {name}",
                        tables[name][columns],
                    )


def create_table_artifact(owner: str, subject: str, title: str, rows: pd.DataFrame) -> None:
    """Show a table's first rows on the flow run.

    Prefect keeps the versions of one owner's subject together.
    """
    shown = json.loads(rows.head(_MOST_ROWS).to_json(orient="values", double_precision=4, date_format="iso"))
    lines = [map(_inert, rows.columns), ["---"] * rows.shape[1], *(map(_inert, row) for row in shown)]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    more = f"\n\nThe warehouse has {len(rows) - len(shown):,} more rows." if len(rows) > len(shown) else ""
    # A key has only lower-case letters, digits and dashes, so a hash tells other names apart.
    owner = owner if re.fullmatch(r"[a-z0-9_]+", owner) else f"{owner} {fingerprint(owner)[:6]}"
    key = "-".join(re.findall(r"[a-z0-9]+", f"{owner} {subject}".lower()))
    create_markdown_artifact(f"### {_inert(title)}\n\n{table}{more}", key=key, description=_inert(title))


def _inert(cell: object) -> str:
    """Text that Markdown shows as it is: whatever could begin markup is a character reference."""
    text = " ".join(str("" if cell is None else cell).split())
    return re.sub(
        r"[\\`*\[\]<>&|~!#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.",
        lambda mark: f"&#{ord(mark[0])};",
        text,
    )
