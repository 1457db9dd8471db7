"""A small simulated plant: a heated tank with a pump. It is no real plant's data."""

import numpy as np
import pandas as pd

_ROWS_A_DAY = 288


def simulate_plant(seed: int = 0) -> pd.DataFrame:
    """Three weeks from 1 January 2026, every five minutes. The last week has two faults."""
    generator = np.random.default_rng(seed)
    n = 21 * _ROWS_A_DAY
    day = np.arange(n) / _ROWS_A_DAY
    leak = (day >= 16) & (day < 16.5)
    sensor_bias = (day >= 19.25) & (day < 19.5)
    shocks = generator.normal(size=(n, 4))
    states = np.zeros((n, 4))
    for row in range(1, n):
        feed, level, heat, temperature = states[row - 1, :, None]
        following = (
            0.85 * feed,
            0.7 * level + 0.4 * feed - 1.5 * leak[row],
            0.6 * heat + 0.3 * feed,
            0.7 * temperature + 0.5 * heat - 0.3 * feed,
        )
        states[row] = np.concatenate(following) + shocks[row] * (1.0, 0.2, 0.5, 0.2)
    feed, level, heat, temperature = states.T
    readings = {
        "feed_flow": 120 + 3 * feed,
        "pump_current": 18 + 0.4 * feed,
        "tank_level": 60 + 2 * level,
        "outlet_pressure": 3.2 + 0.05 * level + 0.02 * feed,
        "heater_power": 45 + 2 * heat,
        "outlet_temperature": 72 + 0.8 * temperature + 4 * sensor_bias,
    }
    noisy = {
        name: (values + 0.1 * values.std() * generator.normal(size=n)).round(3)
        for name, values in readings.items()
    }
    return pd.DataFrame(
        {"read_at": pd.date_range("2026-01-01", periods=n, freq="5min"), **noisy, "fault": leak | sensor_bias}
    )
