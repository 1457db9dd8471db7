"""A fitted monitor. It scores any stretch as it would inside a longer one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from eigenrank.methods.arrays import Flags, Floats, Integers, reciprocal_or_zero
from eigenrank.methods.series.blur import Blur
from eigenrank.methods.series.detectors import KEPT_SCORES, Detector, fault_shares
from eigenrank.methods.series.episodes import Signal
from eigenrank.methods.series.lagging import SHORT_GAP, Lagging, Series
from eigenrank.methods.series.limits import smooth, soften
from eigenrank.methods.series.own_limits import LEVEL_ROWS, OwnLimits
from eigenrank.methods.series.tags import Tags

# Of two that hold, an alarm is of the later kind.
KINDS = ("pattern", "swing", "spike", "drift", "new_state", "bound")
# These judge a row by itself, and so even where it has no lags.
_IMMEDIATE = ("spike", "bound")
# A new state, or a value out of bounds, has no size. It counts as this many times a limit.
_WITHOUT_SIZE = 2.0


@dataclass(frozen=True)
class Monitor:
    """A detector with its limits. The (3,) arrays are for T², SPE and the alarm rule's statistic.

    Attributes:
        weights, usual: Of the smoothing, and where it starts.
        knee: Where the rule's statistic turns logarithmic.
        finest: For each measurement, the finest rounding that would matter.
        bounds: (2, p), the least and the greatest value that the user allows each variable, if any.
    """

    tags: Tags
    lagging: Lagging
    step: float
    detector: Detector
    t2_or_spe: bool
    weights: Floats
    usual: Floats
    limits: Floats
    knee: float
    own_limits: OwnLimits
    finest: Floats
    bounds: Floats | None = None

    @property
    def context(self) -> int:
        """How many earlier rows are needed to score a row, apart from the smoothing."""
        return self.lagging.lags + SHORT_GAP + 2 * LEVEL_ROWS

    def score(self, series: Series, skip: int = 0, previous: Floats | None = None) -> ScoredRows:
        """Score all but the first `skip` rows, which only give context.

        `previous` has the three smoothed statistics of the row before the first that is scored.
        """
        window = Window.of(self, series)
        rows = skip + np.flatnonzero(window.is_scored[skip:])
        measured = np.full((len(series.times) - skip, 3 + KEPT_SCORES), np.nan, order="F")
        measured[rows - skip] = window.map(self._measure, rows)
        raw = measured[:, 2].copy()
        measured[:, 2] = soften(raw, self.knee)
        starts = np.full(3, np.nan) if previous is None else previous
        smoothing = np.column_stack([self.weights, self.usual, self.limits, starts]).tolist()
        for k, (weight, usual, limit, last) in enumerate(smoothing):
            measured[:, k] = smooth(measured[:, k], weight, usual, limit, last)
        if self.t2_or_spe:
            raw = measured[:, 2] = (measured[:, :2] / self.limits[:2]).max(axis=1)
        carried = measured[:, 2].copy()
        excesses = [
            (j, kind, ratios[skip:] * (window.is_scored[skip:] | (kind in _IMMEDIATE)))
            for j, kind, ratios in self._excesses(series, window)
        ]
        kinds = np.zeros(len(raw), np.int8)
        for _, kind, ratios in excesses:
            over = np.flatnonzero(ratios > 1)
            measured[over, 2] = np.fmax(measured[over, 2], self.limits[2] * ratios[over])
            kinds[over] = np.maximum(kinds[over], KINDS.index(kind))
        surprise = np.minimum(raw / self.limits[2], 1.0)
        return ScoredRows(window, skip, measured[:, :3], carried, measured[:, 3:], kinds, surprise, excesses)

    @property
    def quadratic_forms(self) -> list[Floats]:
        """Matrices F of the charts that raise alarms: one does so when ‖scaled row × F‖² stays above 1."""
        detector = self.detector
        if not self.t2_or_spe or detector.row_kernel:
            beyond = max(self.limits[2] / self.knee, 1.0)
            return [detector.whitening / np.sqrt(min(self.limits[2], self.knee) * np.exp(beyond - 1))]
        loadings = detector.loadings
        forms = [
            loadings / np.sqrt(detector.eigenvalues[: loadings.shape[1]] * self.limits[0]),
            (np.eye(len(loadings)) - loadings @ loadings.T) / np.sqrt(self.limits[1]),
        ]
        return forms if detector.mapping is None else [detector.mapping @ form for form in forms]

    @property
    def detectable_steps(self) -> Floats:
        """The least lasting step in each measurement alone that holds the alarm, in its own units."""
        own, q = self.own_limits, len(self.lagging.origin)
        m = len(own.drift)
        steps = own.drift * own.deviation[:m]
        if self.detector.row_kernel:
            return np.asarray(steps)
        headroom = 1 - self.usual / self.limits
        charts = zip(self.quadratic_forms, headroom[:2] if self.t2_or_spe else headroom[2:], strict=False)
        for form, room in charts:
            response = (form / self.detector.spread[:, None]).reshape(-1, q, form.shape[1]).sum(axis=0)[:m]
            steps = np.minimum(steps, np.sqrt(max(room, 0.0) / (np.vecdot(response, response) + 1e-300)))
        return np.asarray(steps)

    def expected(self, series: Series) -> Floats:
        """The (n, p) value of each measurement that the other variables imply, where it has a reading."""
        window, own, m = Window.of(self, series), self.own_limits, len(self.tags.measured)
        values = window.series.values
        expected = np.full(series.values.shape, np.nan)
        expected[:, self.tags.measured] = values[:, :m] - own.levels(values, window.blur) * own.deviation[:m]
        return expected

    def _measure(self, scaled: Floats, cost: Floats | float) -> Floats:
        measured = self.detector.measure(scaled)
        if not self.detector.row_kernel:
            measured[:, 2] += cost
        return measured

    def _excesses(self, series: Series, window: Window) -> list[tuple[int, str, Floats]]:
        """Each limit of a single variable that may be passed: the variable, the kind and (n,) multiples."""
        own = self.own_limits.excesses(window.series, series.breaks(self.step), window.blur)
        found = [(int(self.tags.measured[column]), kind, ratios) for column, kind, ratios in own]
        # A value that fills a gap is no spike of its own.
        found = [
            (j, kind, ratios * ~np.isnan(series.values[:, j]) if kind == "spike" else ratios)
            for j, kind, ratios in found
        ]
        found += [
            (j, "new_state", rows * _WITHOUT_SIZE) for j, rows in self.tags.new_states(series.values).items()
        ]
        if self.bounds is not None:
            outside = (series.values < self.bounds[0]) | (series.values > self.bounds[1])
            found += [
                (j, "bound", outside[:, j] * _WITHOUT_SIZE)
                for j in np.flatnonzero(outside.any(axis=0)).tolist()
            ]
        return found


@dataclass(frozen=True)
class Window:
    """A stretch of readings in a monitor's columns, with short gaps filled.

    A row `is_scored` if it has any measurement, and the rows that its lags need.
    """

    monitor: Monitor
    series: Series
    blur: Blur
    is_scored: Flags

    @classmethod
    def of(cls, monitor: Monitor, series: Series) -> Window:
        m, lags = len(monitor.tags.measured), monitor.lagging.lags
        columns = Series(series.times, monitor.tags.columns(series.values))
        filled = columns.filled(monitor.step, look_ahead=False)
        is_empty: Any = np.zeros(len(filled), dtype=bool)
        unfilled = is_empty
        if filled is not columns.values:
            is_empty, unfilled = (np.isnan(each[:, :m]).all(axis=1) for each in (columns.values, filled))
        blur = Blur.of(filled, lags, monitor.finest, monitor.own_limits.deviation)
        is_scored = (series.depth(unfilled, monitor.step) >= lags) & ~is_empty
        return cls(monitor, Series(series.times, filled), blur, is_scored)

    def map(self, function: Callable[[Floats, Floats | float], Floats], rows: Integers) -> Floats:
        """Apply a function to these rows of the scaled lag matrix and to their cost of reconstruction."""
        lagging, detector = self.monitor.lagging, self.monitor.detector
        starts = np.arange(0, lagging.width, len(lagging.origin))

        def apply(block: Floats, columns: Integers, variances: Floats) -> Floats:
            scaled = detector.scale(block)
            return function(scaled, detector.reconstruct(scaled, columns, variances) if len(columns) else 0.0)

        results, order = [], []
        for places, columns, variances in self.blur.groups(rows):
            own = partial(
                apply,
                columns=np.add.outer(starts, columns).ravel(),
                variances=np.tile(variances, len(starts)),
            )
            results += lagging.map(own, self.series.values, rows[places])
            order.append(places)
        found = np.concatenate(results)
        return found if len(order) == 1 else found[np.argsort(np.concatenate(order))]


@dataclass(frozen=True)
class ScoredRows:
    """The scores of a `window`'s n rows after the first `skip`. They are NaN where a row has none.

    Attributes:
        statistics: (n, 3). A variable that is past its own limit raises the last one as far past its limit.
        carried: The last one before that, from which the smoothing goes on.
        scores: On the first principal components.
        kinds: Places in KINDS.
        surprise: The unsmoothed statistic as a share of its limit, up to 1.
        excesses: A variable, a kind, and its (n,) multiples of that limit.
    """

    window: Window
    skip: int
    statistics: Floats
    carried: Floats
    scores: Floats
    kinds: Integers
    surprise: Floats
    excesses: list[tuple[int, str, Floats]]

    @property
    def alarms(self) -> Flags:
        return np.asarray(self.statistics[:, 2] > self.window.monitor.limits[2])

    def signals(self, names: Sequence[str]) -> dict[Signal, tuple[Integers, Floats]]:
        """For each limit that is passed, the rows in which it is, and by what multiple."""
        ratios = {Signal("pattern"): self.carried / self.window.monitor.limits[2]}
        ratios |= {Signal(kind, names[j]): own for j, kind, own in self.excesses}
        over = {signal: np.flatnonzero(own > 1) for signal, own in ratios.items()}
        return {signal: (rows, ratios[signal][rows]) for signal, rows in over.items() if len(rows)}

    def causes(self, rows: Integers, has_pattern: Flags, own: Floats) -> tuple[Floats, Floats]:
        """Each variable's (m, p) share in these rows' alarms, and how much each row says of its episode.

        A row that is itself normal, and alarms only because of those before it, says little.

        Args:
            has_pattern, own: What has been passed in the row's episode: the joint limit, and by what (m, p)
                multiple each variable's own.
        """
        monitor, joint = self.window.monitor, np.flatnonzero(has_pattern)
        factor, measured = np.hstack(monitor.quadratic_forms), monitor.tags.variables
        by_column = self.window.map(
            lambda scaled, _: fault_shares(scaled, factor, len(measured)), self.skip + rows[joint]
        )
        shares = np.zeros(own.shape)
        for column, j in enumerate(measured.tolist()):
            shares[joint, j] = np.maximum(shares[joint, j], by_column[:, column])
        shares[:, monitor.tags.inputs] = 0.0
        highest, surprise = own.max(axis=1, keepdims=True), np.nan_to_num(self.surprise[rows, None])
        shares = np.where(
            highest > 0, np.maximum((own * reciprocal_or_zero(highest)) ** 2, shares * surprise / 2), shares
        )
        return shares, np.where(highest > 0, 1.0, surprise)[:, 0]
