"""What widens a rank range, and what the verdict makes of the ranges."""

import numpy as np
import pandas as pd
import pytest

from helpers import by_entity, evaluate, findings, suppliers


def widths(result):
    return by_entity(result, "rank_high") - by_entity(result, "rank_low")


def test_an_entity_with_half_its_values_imputed_has_a_wide_range():
    frame = suppliers(200)
    middle = frame[list("abcd")].sum(axis=1).argsort()[100]
    frame.loc[middle, ["a", "b"]] = np.nan
    spread = widths(evaluate(frame, missing="mean"))
    assert spread.iloc[middle] > 50
    assert spread.drop(spread.index[middle]).max() < 25


def test_a_gap_is_drawn_from_its_own_peers():
    frame = suppliers(200).assign(size=["small", "large"] * 100)
    frame["a"] = frame["a"] / 10 + 100 * (frame["size"] == "large")
    frame.loc[0, "a"] = np.nan
    among_peers = widths(evaluate(frame, missing={"method": "mean", "by": "size"})).iloc[0]
    assert 2 * among_peers < widths(evaluate(frame, missing="mean")).iloc[0]


def test_stated_weights_move_only_on_request():
    stated = {"method": "manual", "weights": dict(zip("abcd", (4, 3, 2, 1), strict=True))}
    frame = suppliers(200)
    fixed = widths(evaluate(frame, **stated, robustness={"vary": ["weights"]}))
    assert not fixed.any()
    asked = widths(evaluate(frame, **stated, robustness={"weight_noise": 0.25}))
    assert asked.sum() > 1.5 * widths(evaluate(frame, **stated)).sum()


def test_the_order_of_the_specs_lines_changes_no_range():
    rows = pd.concat([suppliers(30, seed=seed) for seed in range(3)], ignore_index=True)
    rows.loc[rows["supplier"] == "S03", ["a", "c"]] = np.nan
    results = [evaluate(each, aggregate="mean", missing="median") for each in (rows, rows.iloc[::-1, ::-1])]
    assert widths(results[0]).equals(widths(results[1]))


def test_the_verdict_counts_the_leaders_whose_ranges_stay_in_the_top():
    result = evaluate(suppliers(100, noise=1))
    firm = (result.ranking["rank_high"] <= 10).sum()
    assert 0 < firm < 10
    assert result.verdicts["firm_leaders"].item() == firm
    assert f"{firm} of the top 10 are firm" in result.verdicts["reasons"].item()


def test_a_low_alpha_is_a_note_and_no_reason():
    frame = suppliers(300, 2, noise=0.2)
    frame["c"] = 200 - frame["a"] + np.random.default_rng(1).normal(0, 6, 300)
    result = evaluate(frame, indicators={"c": {"direction": "positive", "trade_off": True}})
    assert findings(result, "low_alpha")["severity"].tolist() == ["note"]
    assert "α" not in result.verdicts["reasons"].item()


def test_a_count_of_components_at_its_threshold_counts_against_the_textbook():
    frame = suppliers(60, noise=0.5)
    share = np.linalg.eigvalsh(frame[list("abcd")].corr())[-1] / 4
    result = evaluate(frame, pca={"components": float(share), "sign": "absolute"})
    assert len(findings(result, "component_count_flips")) == 1
    assert result.verdicts["verdict"].item() != "stable"
    assert findings(evaluate(frame, pca={"components": 1}), "component_count_flips").empty


@pytest.mark.parametrize("key", [{"sign": "auto"}, {"components": "auto"}, {"denominator": "retained"}])
def test_naming_a_choice_of_the_textbook_chooses_its_formula(key):
    frame = suppliers(noise=1.5)
    textbook = by_entity(evaluate(frame, pca={"formula": "textbook"}))
    assert by_entity(evaluate(frame, pca=key)).equals(textbook)
    assert not np.allclose(by_entity(evaluate(frame)), textbook)


def test_the_default_weights_are_the_distinct_formula():
    frame = suppliers(noise=2).eval("e = a + b / 50")
    values, vectors = np.linalg.eigh(frame[list("abcde")].corr())
    expected = vectors**2 @ (values / (values + 0.25))
    assert evaluate(frame).weights["coefficient"].tolist() == pytest.approx(expected / expected.sum())


def test_imputation_that_was_never_varied_has_no_influence_to_show():
    frame = suppliers()
    assert "imputation" not in set(evaluate(frame, sensitivity={"draws": 2}).influence["choice"])
    frame.loc[0, "a"] = np.nan
    assert "imputation" in set(evaluate(frame, missing="mean", sensitivity={"draws": 2}).influence["choice"])
