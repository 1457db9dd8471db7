"""What `diff` says of the choices that two specs differ in."""

import pytest

import eigenrank

from helpers import NO_REFITS, spec_for, suppliers


@pytest.mark.slow
def test_of_two_lists_of_corrections_only_the_new_entry_is_shown():
    frame = suppliers(12)
    old, new = (
        {"entity": each, "indicator": "a", "value": 100, "reason": "appeal"} for each in ("S01", "S02")
    )
    first, second = (spec_for(frame, corrections=each) | NO_REFITS for each in ([old], [old, new]))
    difference = eigenrank.diff(frame, first, second)
    ((key, value, other),) = difference.choices.to_numpy()
    assert (key, value) == ("corrections", "–")
    assert "S02" in other
    assert "S01" not in other
    headings = [each.heading for each in difference.passages(5)[-1].listing]
    assert len(set(headings)) == len(headings)
