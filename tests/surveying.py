"""A small table of towns, and ways to put it through `init`."""

import numpy as np
import pandas as pd

import eigenrank
from eigenrank.sources.survey.choices import Hints
from eigenrank.sources.survey.rankings import survey
from eigenrank.sources.survey.tables import source_at
from eigenrank.tasks import load_spec

from helpers import ROOT

CASES = ROOT / "tests" / "cases" / "files"


TOWNS = ["Avon", "Brook", "Cliff", "Dale", "Eden", "Ford", "Glen", "Holt", "Isle", "Kent", "Lark", "Moor"]


_RANDOM = np.random.default_rng(1)


TABLE = pd.DataFrame(
    {
        "town": TOWNS,
        "income": _RANDOM.integers(20_000, 60_000, 12),
        "jobs": _RANDOM.uniform(2, 6, 12).round(2),
    }
)


def drafted(source, folder, **options):
    """The spec that `init` writes, the result of evaluating it, and what `init` said."""
    draft = eigenrank.init(source, folder / "spec.yaml", **{"rest": "positive"} | options)
    spec = load_spec(draft.path)
    return spec, eigenrank.evaluate(spec), str(draft)


def from_frame(frame, folder, **options):
    frame.to_csv(folder / "k.csv", index=False)
    return drafted(folder / "k.csv", folder, **options)


def from_text(text, folder):
    (folder / "k.csv").write_text(text, "utf-8")
    return drafted(folder / "k.csv", folder)


def ranked(result):
    return result.ranking.query("status == 'ranked'")


def value(result, entity, indicator):
    rows = result.contributions.query("entity == @entity and indicator == @indicator")
    return rows["value"].tolist()


def surveyed(folder, text):
    """The survey of a file's text, or of a frame, with no trial."""
    (folder / "k.csv").write_text(text if isinstance(text, str) else text.to_csv(index=False), "utf-8")
    return survey(source_at(folder / "k.csv", None, {}), Hints())


def under(*header):
    return "\n".join([*header, TABLE.to_csv(header=False, index=False)])


RATES = pd.DataFrame(np.random.default_rng(2).uniform(20, 80, (15, 2)).round(1), columns=["pay", "jobs"])
