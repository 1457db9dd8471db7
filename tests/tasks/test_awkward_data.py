"""Any combination of options on any table gives sound results or a clear refusal."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import eigenrank
from eigenrank.schemas.views import RESULT_VIEWS

from helpers import SEEDS, plant

SHAPES = {
    "plain": lambda x, rng: x + 10,
    "ties": lambda x, rng: x.round(),
    "binary": lambda x, rng: (x > 1) * 1.0,
    "constant": lambda x, rng: np.full(len(x), rng.choice([0, 0.1, -7e20])),
    "one differs": lambda x, rng: 0.3 + (np.arange(len(x)) == 0) * 10.0 ** rng.integers(-16, 20),
    "huge": lambda x, rng: x * 1e98,
    "tiny": lambda x, rng: x * 10.0 ** -rng.choice([30, 99, 160, 300, 320]),
    "offset": lambda x, rng: x + 10.0 ** rng.choice([9, 13, 16]),
    "heavy tail": lambda x, rng: np.exp(x * rng.choice([2, 20])),
    "mostly zero": lambda x, rng: np.maximum(x - 1, 0) * 1e3,
    "gaps": lambda x, rng: np.where(rng.random(len(x)) < rng.choice([0.02, 0.3]), np.nan, x),
}


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def awkward(values, rng):
    columns = [pick(rng, SHAPES["plain"], pick(rng, *SHAPES.values()))(each, rng) for each in values.T]
    if rng.random() < 0.2:
        columns[-1] = columns[0] * pick(rng, 1, -3)
    return pd.DataFrame(dict(zip("abcdefghijkl", columns, strict=False)))


def table(rng):
    n, p, periods = pick(rng, 3, 4, 7, 20, 60, 150), pick(rng, 1, 2, 3, 5, 12), pick(rng, 1, 1, 3)
    frame = awkward(rng.normal(size=(n * periods, 1)) + rng.normal(size=(n * periods, p)), rng)
    indicators = {name: indicator(rng, frame[name]) for name in frame}
    return indicators, frame.assign(
        supplier=np.tile(np.arange(n), periods),
        year=np.repeat(2020 + np.arange(periods), n),
        region=rng.choice(["north", "south", "isle"], len(frame), p=[0.7, 0.25, 0.05]),
        size=rng.uniform(1, 2, len(frame)) * pick(rng, 1, 1, 1e-50, 1e50),
    )


def indicator(rng, values):
    low, high = np.nan_to_num(values.quantile([0.2, 0.7]).to_numpy()).tolist()
    unusual = pick(
        rng,
        {"direction": "negative", "reciprocal": bool(values.min() > 0)},
        {"direction": "target", "target": high, "basis": "a standard"},
        {"direction": "interval", "interval": [low, high]},
        {"direction": "positive", "gate": {"min": low}},
        {"direction": "positive", "denominator": "size"},
        {"direction": "negative", "from": "2021"},
        {"direction": "negative", "winsorize": 0.2},
        {"direction": "positive", "transform": "log1p" if values.min() > -1 else None},
        {"direction": "negative", "aggregate": "weighted_mean", "weight_by": "size"},
        {"direction": pick(rng, "positive", "negative"), "goalposts": [low, high + max(1, abs(high))]},
    )
    return pick(rng, "positive", "negative", unusual)


def weighing(rng, members):
    weights = {name: pick(rng, 0, 1e-9, 1, 1e9) for name in members} | {members[0]: 1}
    return {"aggregation": pick(rng, "sum", "sum", "geometric", "topsis")} | pick(
        rng,
        *({"method": name} for name in ("pca", "pca", "pca", "distinct", "entropy", "critic", "equal")),
        {"method": "manual", "weights": weights},
        {"method": "ahp", "judgements": [[1] * len(members)] * len(members)},
        {"method": "combined", "combine": ["pca", "entropy"]},
    )


def options(rng, names):
    chosen = {
        "scaling": pick(rng, "zscore", "minmax", "minmax100", "robust", "vector", "none"),
        "pca": {
            "components": pick(rng, "auto", "kaiser", "elbow", 1, 1.0, 0.3),
            "sign": pick(rng, "auto", "auto", "largest", "sum", "absolute"),
            "denominator": pick(rng, "retained", "all"),
            "rotation": pick(rng, "none", "varimax"),
        },
        "missing": pick(rng, "mean", "median", "previous", "interpolate", {"method": "mean", "by": "region"}),
        "outliers": pick(rng, "winsorize", "exclude"),
        "skew": "treat",
        "gates": {"size": {"min": 1e-60}},
        "group": "region",
        "baseline": pick(rng, "pooled", "2020"),
        "sensitivity": {"draws": 2},
        "language": "zh",
    }
    chosen = {key: value for key, value in chosen.items() if rng.random() < 0.4}
    chosen["robustness"] = {"resamples": pick(rng, 0, 1, 20), "drop": pick(rng, 0.001, 0.1, 0.5)}
    if len(names) < 3 or rng.random() < 0.7:
        return chosen | weighing(rng, names)
    dimension = {"members": names[:2], **weighing(rng, names[:2])}
    return chosen | weighing(rng, ["part", *names[2:]]) | {"dimensions": {"part": dimension}, "scaling": None}


def analyses(rng, spec):
    """Factor analysis, classic TOPSIS and coupling, where the rest of the spec allows them."""
    first, *others = spec["indicators"]
    chosen = {}
    if rng.random() < 0.3:
        chosen["pca"] = {"formula": "factors", "components": pick(rng, None, "auto", 1.0)}
    if spec["aggregation"] == "topsis":
        chosen["costs"] = pick(rng, "reflect", "ideal")
    if others and "dimensions" not in spec and rng.random() < 0.4:
        chosen |= {
            "themes": {"one": [first], "rest": others},
            "coupling": ["one", "rest"],
            "scaling": "minmax",
        }
    return chosen


def evaluate_case(seed):
    """None if it is refused."""
    rng = np.random.default_rng(seed)
    indicators, frame = table(rng)
    spec = {"entity": "supplier", "period": "year", "indicators": indicators}
    spec |= options(rng, list(indicators))
    if any("goalposts" in each for each in indicators.values()):
        spec["scaling"] = None
    if rng.random() < 0.3:
        frame = frame.assign(supplier=frame["supplier"] // 2)
        spec["aggregate"] = pick(rng, "mean", "sum", "median", "p90")
    shares, scores = {"A": 0.01, "B": 0.49, "C": 0.5}, {"A": 100, "B": 80, "C": pick(rng, 0, 70)}
    spec["grades"] = pick(rng, None, {"levels": shares}, {"by": "score", "levels": scores})
    spec["category"] = pick(rng, None, "region")
    spec |= analyses(rng, spec)
    try:
        return eigenrank.evaluate(frame, spec)
    except eigenrank.IncompleteEvaluationError as error:
        return error.evaluation
    except eigenrank.InputError:
        return None


def monitor_case(seed):
    """None if it is refused."""
    rng = np.random.default_rng(seed)
    sensors = plant(pick(rng, 45, 130, 400), pick(rng, 1, 2, 5), seed)
    values = sensors.drop(columns="time").to_numpy(copy=True) / 3
    values[:, 0] = values[:, 0].cumsum() / 100 if rng.random() < 0.3 else values[:, 0]
    frame = awkward(values, rng).assign(time=sensors["time"]).sample(frac=pick(rng, 1, 0.9), random_state=0)
    model = pick(rng, "dpca", "pca", "dipca", "kpca")
    spec = {
        "time": "time",
        "model": model,
        "lags": "auto" if model == "pca" else pick(rng, "auto", 1, 4),
        "components": pick(rng, 0.85, "kaiser", "elbow", 1, 1.0),
        "alarm": pick(rng, "residual", "combined", "t2_or_spe"),
        "limits": "theory" if model != "kpca" and rng.random() < 0.3 else None,
        "scaling": pick(rng, "zscore", "robust"),
        "smoothing": pick(rng, 0.01, 0.2, 1),
        "false_alarm_rate": pick(rng, 1e-9, 0.01, 0.25),
        "drift": pick(rng, "follow", "alarm"),
    }
    try:
        return eigenrank.fit_monitor(frame[: int(0.8 * len(frame))], spec).score(frame)
    except eigenrank.InputError:
        return None


@pytest.mark.costly_cases
# The last two have numbers whose products underflow.
@pytest.mark.parametrize("seed", sorted({*range(SEEDS), 1120, 1380}))
def test_an_evaluation_is_sound_or_refused(seed):
    if not (result := evaluate_case(seed)):
        return
    for name, view in RESULT_VIEWS.items():
        view.validate(getattr(result, name))
    keys = ["period", "group_name"]
    ranked = result.ranking.query("status == 'ranked'").set_index([*keys, "entity"]).sort_index()
    parts = result.contributions.groupby([*keys, "entity"])["contribution"]
    largest = result.contributions["contribution"].abs().max()
    assert_allclose(parts.sum(), ranked["score"], rtol=0, atol=1e-9 * largest)
    assert ranked.eval("rank_low <= rank <= rank_high").dropna().all()
    assert set(result.weights.groupby(keys)["weight"].sum().round(9)) <= {0, 1}
    for _, group in ranked.groupby(keys):
        assert group.sort_values("score", ascending=False)["rank"].is_monotonic_increasing
        grades = group.sort_values("rank")["grade"].fillna("none")
        assert grades.is_monotonic_increasing
        assert (grades.groupby(group["rank"]).nunique() == 1).all()


@pytest.mark.costly_cases
@pytest.mark.parametrize("seed", range(SEEDS // 2))
def test_a_monitor_is_sound_or_refused(seed):
    if (scored := monitor_case(seed)) is not None:
        numbers = scored.dropna(subset="alarm").filter(regex="^(t2|spe|statistic)").to_numpy()
        assert len(numbers)
        assert np.isfinite(numbers).all()
        assert (numbers >= 0).all()


@pytest.mark.slow
@pytest.mark.parametrize("case", [evaluate_case, monitor_case])
def test_most_cases_are_not_refused(case):
    assert sum(case(seed) is not None for seed in range(20)) >= 12
