"""Input past a stated limit is refused, in a process that has little memory and little time."""

import json
import os
import subprocess
import sys

import pytest

START = "entity: supplier\nindicators: {a: positive, b: positive}\n"
MONITOR = "kind: monitor\ntime: time\n"


def laughs(form):
    lines = (f"k{level}: &k{level} " + form.format(f"*k{level - 1}, " * 9) for level in range(1, 12))
    return "k0: &k0 {a: 1}\n" + "\n".join(lines)


def chain(length):
    return json.dumps({"d0": ["a"]} | {f"d{k}": [f"d{k - 1}"] for k in range(1, length)})


# Each spec, the rows and columns of its data, and what the refusal says.
CASES = {
    "bytes": (START + "#" * 1_000_000, 9, 2, "at most 1,000,000"),
    "nesting": ("name: " + "[" * 400_000, 9, 2, "over 30 levels deep"),
    "aliases": (laughs("[{}]"), 9, 2, "over 500,000 values"),
    "merges": (laughs("{{<<: [{}]}}"), 9, 2, "over 500,000 values"),
    "circle": ("name: &own [*own]", 9, 2, "over 30 levels deep"),
    "indicators": (
        f"entity: supplier\nindicators: {json.dumps({f'x{k}': 'positive' for k in range(1_001)})}",
        9,
        2,
        "at most 1000",
    ),
    "depth": (f"{START}dimensions: {chain(1_000)}", 9, 2, "more than 10 deep"),
    "refits": (START + "robustness: {resamples: 1000000000000}", 9, 2, "0 to 10,000"),
    "ranks": (START + "robustness: {resamples: 10000}", 60_000, 2, "Set robustness.resamples to 8,333"),
    "trials": (START + "sensitivity: {draws: 1000}", 60_000, 2, "Set sensitivity.draws to"),
    "lags": (MONITOR + "lags: 51", 90, 2, "0 to 50"),
    "lagged columns": (MONITOR + "lags: 50", 90, 60, "the limit is 3,000"),
    "variables": (MONITOR, 40, 1_001, "the limit is 1,000"),
}
_CAPPED = """
import json, resource, signal, sys
import numpy as np, pandas as pd, psutil
from eigenrank import EigenrankError, evaluate, fit_monitor

room = psutil.Process().memory_info().data + 2**30
resource.setrlimit(resource.RLIMIT_DATA, (room, room))
for path, n, p in json.load(sys.stdin):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(n, p))).rename(columns={0: "a", 1: "b"})
    signal.alarm(30)
    try:
        if "monitor" in open(path).readline():
            fit_monitor(frame.assign(time=range(n)), path)
        else:
            evaluate(frame.assign(supplier=range(n)), path)
        print(json.dumps("accepted"))
    except EigenrankError as error:
        print(json.dumps(str(error)))
"""


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    for name, (text, *_) in CASES.items():
        (folder / name).write_text(text)
    cases = json.dumps([(str(folder / name), n, p) for name, (_, n, p, _) in CASES.items()])
    # Arrow's own allocator may reserve a gibibyte that it never touches, and the cap would count it.
    environment = os.environ | {"ARROW_DEFAULT_MEMORY_POOL": "system"}
    output = subprocess.check_output([sys.executable, "-c", _CAPPED], input=cases, text=True, env=environment)
    return dict(zip(CASES, map(json.loads, output.splitlines()), strict=True))


@pytest.mark.costly_cases
@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
@pytest.mark.parametrize("name", CASES)
def test_input_past_a_limit_is_refused_briefly(outcomes, name):
    assert CASES[name][-1] in outcomes[name]
    assert len(outcomes[name]) < 500
