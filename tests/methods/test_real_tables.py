"""What the defaults promise, on public tables."""

import pandas as pd
import pytest

import eigenrank
from eigenrank.tasks import load_spec

import ranking_accuracy
from helpers import NO_REFITS, STATES_SPEC, by_entity, findings, states
from real_tables import DEVELOPMENT, panel, table


@pytest.mark.costly_cases
@pytest.mark.parametrize("name", ["datasets/swiss", "MASS/UScereal", "carData/States", "AER/CASchools"])
def test_improving_a_value_and_running_again_does_not_worsen_the_rank(name):
    assert not ranking_accuracy.places_lost(*table(name), count=12).any()


def test_rive_droite_falls_for_doing_better_under_the_textbook_alone():
    frame, spec = table("datasets/swiss")
    frame, better = (
        frame.assign(Examination=frame["Examination"].mask(frame["entity"] == "Rive Droite", mark))
        for mark in (18, 19)
    )

    def ranks(**settings):
        results = (eigenrank.evaluate(each, spec | settings) for each in (frame, better))
        return [by_entity(result, "rank")["Rive Droite"] for result in results]

    assert ranks() == [7, 7]
    assert ranks(pca={"sign": "auto"}) == [6, 8]
    textbook = eigenrank.evaluate(frame, spec | {"pca": {"formula": "textbook"}})
    assert len(findings(textbook, "sign_flips")) == 1
    assert textbook.verdicts["verdict"].item() != "stable"


@pytest.mark.slow
def test_ranges_hold_the_ranks_under_other_weights_and_scaling_and_are_narrow():
    measured = pd.DataFrame(ranking_accuracy.ranges(*table(name)) for name in DEVELOPMENT)
    assert measured[["other weights", "other scaling"]].min(axis=None) >= 0.9
    assert measured["width"].max() < 0.12


@pytest.mark.parametrize("name", DEVELOPMENT)
def test_a_clean_table_has_no_typo(name):
    assert ranking_accuracy.found(*table(name), "suspect_typo").empty


@pytest.mark.slow
def test_an_extra_zero_is_caught_in_one_table_and_stops_its_year_in_a_panel():
    assert set(ranking_accuracy.planted_zeros(*table("datasets/attitude"), count=10)) == {"suspect_typo"}
    frame, spec = panel("plm/Produc")
    assert not ranking_accuracy.stops(frame, spec, 1980)
    frame.loc[(frame["entity"] == "OHIO") & (frame["year"] == 1980), "gsp"] *= 10
    assert ranking_accuracy.stops(frame, spec, 1980)


def test_infant_mortality_marked_positive_is_not_stable_unless_it_is_a_stated_trade_off():
    frame, spec = table("carData/UN98")

    def evaluate(indicator):
        return eigenrank.evaluate(
            frame, spec | {"indicators": spec["indicators"] | {"infantMortality": indicator}}
        )

    assert findings(evaluate("negative"), "reversed_direction").empty
    wrong = evaluate("positive")
    assert findings(wrong, "reversed_direction")["indicator"].tolist() == ["infantMortality"]
    assert wrong.verdicts["verdict"].item() != "stable"
    assert "tend to do badly on" in wrong.verdicts["reasons"].item()
    intended = evaluate({"direction": "positive", "trade_off": True})
    assert findings(intended, "reversed_direction").empty
    assert "tend to do badly on" not in intended.verdicts["reasons"].item()


@pytest.mark.slow
def test_the_demos_police_goes_against_the_others():
    spec = load_spec(STATES_SPEC).model_dump(mode="json", by_alias=True, exclude_defaults=True)
    spec["indicators"]["police"] = "positive"
    result = eigenrank.evaluate(states(), spec | NO_REFITS, "2010")
    assert findings(result, "reversed_direction")["indicator"].tolist() == ["police"]
