"""Which alarms make one episode, and which episodes are listed."""

import numpy as np
import pytest
from scipy import signal

import eigenrank
from eigenrank.methods.series.episodes import Signal, gather

from helpers import plant


def starts_of(alarms):
    """The episodes' starts, given each signal's times of alarm and one multiple of its limit."""
    timed = {
        signal: (np.array(times), np.full(len(times), ratio)) for signal, (times, ratio) in alarms.items()
    }
    return sorted({*np.concatenate(list(gather(timed, 1, {})[0].values())).tolist()})


@pytest.mark.parametrize(("later", "starts"), [(104, [100]), (110, [100]), (111, [100, 111])])
def test_a_fault_that_reaches_another_variable_within_ten_steps_is_one_episode(later, starts):
    assert starts_of({Signal("spike", "a"): ([100], 5), Signal("spike", "b"): ([later], 5)}) == starts


def test_a_chance_alarm_does_not_swallow_a_fault_five_steps_later():
    assert starts_of({Signal("pattern"): ([100], 1.1), Signal("spike", "b"): ([105], 5)}) == [100, 105]


@pytest.mark.parametrize(
    ("ratio", "back", "starts"), [(1.05, 500, [0]), (1.05, 501, [0, 501]), (3, 111, [0, 111])]
)
def test_only_a_drift_that_hovers_at_its_limit_may_pause_four_times_as_long_as_it_lasted(ratio, back, starts):
    assert starts_of({Signal("drift", "a"): ([*range(101), back], ratio)}) == starts


@pytest.mark.slow
def test_beside_a_standing_drift_a_faint_alarm_is_listed_only_if_it_lasts():
    # The earlier rows predict this variable so well that only its own limit sees a new level.
    slow = signal.lfilter([1], [1, -0.95], np.random.default_rng(7).normal(size=4_000))
    frame = plant(4_000).assign(slow=slow)
    model = eigenrank.fit_monitor(frame[:2_000], {"time": "time", "false_alarm_rate": 1e-4})
    frame.loc[2_600:2_602, "a"] += 4
    frame.loc[3_000:3_099, "a"] += 8

    def listed(rows):
        starts = model.episodes(rows)["start_time"]
        return [starts.between(*frame["time"][[row, row + 20]]).any() for row in (2_600, 3_000)]

    assert listed(frame) == [True, True]
    frame.loc[2_200:, "slow"] = frame["slow"] / 10 + 7 * slow.std()
    assert listed(frame) == [False, True]
