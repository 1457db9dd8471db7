"""Write the walk-through's workbook of simulated suppliers, with a sheet for each quarter.

Usage: python docs/examples/supplier_workbook.py [zh]
"""

import sys
from itertools import product

import numpy as np
import xlsxwriter

WORDS = {
    "en": (
        "suppliers.xlsx",
        "Supplier review",
        ["Supplier", "On time", "Defects (ppm)", "Price index", "Lead time (days)", "Audit score"],
        ["Alder ", "Birch ", "Cedar ", "Elm ", "Hazel ", "Maple "],
        ["Castings", "Circuits", "Fasteners", "Optics", "Plastics", "Tooling"],
    ),
    "zh": (
        "供应商.xlsx",
        "供应商考核表",
        ["供应商", "准时率", "缺陷率（ppm）", "价格指数", "交期（天）", "审核得分"],
        ["青松", "白桦", "红杉", "银杏", "紫竹", "金桂"],
        ["铸造", "电子", "紧固件", "光学", "塑料", "模具"],
    ),
}


def write(language):
    path, title, header, *parts = WORDS[language]
    names, rng = list(map("".join, product(*parts))), np.random.default_rng(0)
    quality = rng.normal(size=(len(names), 1)) * [1, 1, 0.2, 0.7, 1] + 0.7 * rng.normal(size=(len(names), 5))
    with xlsxwriter.Workbook(path) as book:
        percent = book.add_format({"num_format": "0.0%"})
        for quarter in range(1, 5):
            now = quality + 0.25 * rng.normal(size=quality.shape)
            values = [0.9, 600, 100, 21, 82] + now * [0.025, -140, -5, -3.5, 5]
            sheet = book.add_worksheet(f"2025Q{quarter}")
            sheet.write(0, 0, f"{title}, 2025Q{quarter}")
            sheet.write_row(2, 0, header)
            for row, (name, (on_time, *others)) in enumerate(zip(names, values, strict=True), 3):
                sheet.write_row(row, 0, [name, None, *np.round(others)])
                sheet.write(row, 1, round(on_time, 3), percent)
        # One audit has not taken place.
        sheet.write(5, 5, "n/a")


if __name__ == "__main__":
    write(sys.argv[1] if sys.argv[1:] else "en")
