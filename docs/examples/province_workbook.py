"""Write the workbook of docs/thesis.zh.md: 30 provinces in ten years. Every figure is simulated.

Usage: python docs/examples/province_workbook.py
"""

import numpy as np
import pandas as pd

PROVINCES = (
    "北京 天津 河北 山西 内蒙古 辽宁 吉林 黑龙江 上海 江苏 浙江 安徽 福建 江西 山东 "
    "河南 湖北 湖南 广东 广西 海南 重庆 四川 贵州 云南 陕西 甘肃 青海 宁夏 新疆"
)
YEARS = range(2014, 2024)
# Each indicator's hidden trait, its usual value, and its change in log for one step of that trait.
INDICATORS = {
    "人均GDP（元）": (0, 62000, 0.3),
    "居民收入（元）": (0, 28000, 0.25),
    "研发强度（%）": (0, 1.7, 0.35),
    "单位能耗（吨/万元）": (1, 0.7, -0.3),
    "PM2.5浓度（微克/立方米）": (1, 38, -0.22),
    "绿化覆盖率（%）": (1, 40, 0.08),
    "千人床位数（张）": (2, 6, 0.13),
    "人均教育经费（元）": (2, 3400, 0.2),
    "失业率（%）": (2, 3.2, -0.15),
}


def write():
    names, rng = PROVINCES.split(), np.random.default_rng(0)
    trait, usual, step = map(np.array, zip(*INDICATORS.values(), strict=True))
    traits = 0.3 * rng.normal(size=(len(names), 1)) + 0.8 * rng.normal(size=(len(names), 3))
    standing = traits[:, trait] + 0.4 * rng.normal(size=(len(names), len(trait)))
    years = []
    for count, year in enumerate(YEARS):
        progress = np.array([0.2, 0.1, 0.14])[trait] * (count - len(YEARS) / 2)
        values = usual * np.exp(step * (standing + progress + 0.1 * rng.normal(size=standing.shape)))
        figures = pd.DataFrame(values, columns=list(INDICATORS)).map(lambda value: float(f"{value:.4g}"))
        years.append(pd.DataFrame({"省份": names, "年份": year}).join(figures))
    pd.concat(years).to_excel("省级面板.xlsx", sheet_name="模拟数据", index=False)


if __name__ == "__main__":
    write()
