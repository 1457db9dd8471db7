"""Sort the alarms of some scored rows into episodes, and share each episode's alarms among the variables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from eigenrank.methods.arrays import Floats, Integers
from eigenrank.methods.series.episodes import Episode, Signal, gather
from eigenrank.methods.series.monitor import ScoredRows


@dataclass(frozen=True)
class Alarms:
    """The alarms of some scored rows, with one entry for each limit that is passed in each row.

    Attributes:
        rows, ratios, starts: The row, the multiple of the limit, and the time at which its episode began.
        signals, which: The limits, and each entry's place among them.
        latest: Each limit's latest episode, to go on from.
    """

    scored: ScoredRows
    names: Sequence[str]
    rows: Integers
    ratios: Floats
    starts: Integers
    signals: list[Signal]
    which: Integers
    latest: dict[Signal, Episode]

    @classmethod
    def of(cls, scored: ScoredRows, names: Sequence[str], latest: Mapping[Signal, Episode]) -> Alarms:
        """Gather the alarms into episodes, going on from each limit's `latest` one."""
        times, passed = scored.window.series.times[scored.skip :], scored.signals(names)
        timed = {signal: (times[rows], ratios) for signal, (rows, ratios) in passed.items()}
        starts, latest = gather(timed, scored.window.monitor.step, latest)
        none = np.zeros(0, np.int64)
        rows, ratios = (np.concatenate([none, *(each[k] for each in passed.values())]) for k in (0, 1))
        which = np.repeat(np.arange(len(passed)), [len(each) for each in starts.values()])
        return cls(
            scored, names, rows, ratios, np.concatenate([none, *starts.values()]), list(passed), which, latest
        )

    def causes(self, stride: int = 1) -> tuple[Integers, Integers, Floats, Floats]:
        """Blame the variables for every `stride`-th pair of a row and an episode that it is in.

        Returns the k pairs' rows, their episodes' starts, the (k, p) shares of the blame, and the rows'
        weights.
        """
        pairs, pair = np.unique(np.column_stack([self.rows, self.starts]), axis=0, return_inverse=True)
        variables = np.array([self.names.index(name) if name else -1 for _, name in self.signals], np.intp)[
            self.which
        ]
        own = np.zeros((len(pairs), len(self.names) + 1))
        np.maximum.at(own, (pair, variables), self.ratios)
        pairs, own = pairs[::stride], own[::stride]
        return pairs[:, 0], pairs[:, 1], *self.scored.causes(pairs[:, 0], own[:, -1] > 0, own[:, :-1])
