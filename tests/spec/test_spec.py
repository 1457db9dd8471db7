"""What a spec accepts, however it is loaded."""

import json
from operator import attrgetter

import pytest
from ruamel.yaml import YAML

import eigenrank
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.loading import load_spec

from helpers import evaluate, suppliers

BASE = {"entity": "supplier", "indicators": {"a": "positive"}}


@pytest.mark.parametrize(
    ("written", "seconds"),
    [
        ("500ms", 0.5),
        ("45s", 45),
        ("30m", 1_800),
        ("30 mins", 1_800),
        ("1h30m", 5_400),
        ("1.5d", 129_600),
        ("2 Weeks", 1_209_600),
    ],
)
def test_a_length_of_time_is_read_in_its_unit_and_survives_being_stored(written, seconds):
    spec = Spec.parse(BASE | {"schedule": {"every": "monthly", "retry_delay": written}})
    assert spec.schedule.retry_delay.total_seconds() == seconds
    assert Spec.parse(json.loads(spec.as_stored())) == spec


@pytest.mark.parametrize("written", ["10", "1:30", "-1d", "soon", "5 parsecs", "9" * 30 + "d"])
def test_anything_else_is_no_length_of_time(written):
    with pytest.raises(eigenrank.SpecError, match="with its unit"):
        Spec.parse(BASE | {"schedule": {"every": "monthly", "retry_delay": written}})


@pytest.mark.parametrize("settings", [{"method": "bogus"}, {"robustness": {"methods": ["bogus"]}}])
def test_an_unknown_method_is_refused(settings):
    with pytest.raises(eigenrank.SpecError, match='"bogus" is not a choice'):
        Spec.parse(BASE | settings)


def test_a_run_is_compared_with_the_methods_that_the_spec_names():
    variants = evaluate(suppliers(), robustness={"methods": ["equal"]}).agreement["variant"]
    assert variants.tolist() == ["minmax", "textbook", "without_outliers", "cap", "equal"]


@pytest.mark.parametrize(("key", "value"), [("pca.formula", "textbook"), ("robustness.resamples", 0)])
def test_a_key_that_is_written_with_dots_is_shown_in_a_form_that_can_be_pasted(key, value):
    with pytest.raises(eigenrank.SpecError, match="Write it within") as refused:
        load_spec(BASE | {key: value})
    pasted = YAML(typ="safe").load(str(refused.value).partition("as in ")[2].removesuffix("."))
    assert attrgetter(key)(load_spec(BASE | pasted)) == value
