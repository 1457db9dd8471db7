"""Reproduce the ASEM index of COINr (William Becker, MIT licence): 51 countries, 49 indicators, 4 levels.

Usage: python asem.py DATA.csv METADATA.csv, where the files are COINr's ASEM_iData and ASEM_iMeta.
"""

import sys

import pandas as pd

import eigenrank


def evaluate_asem(data_file, metadata_file):
    metadata = pd.read_csv(metadata_file)
    indicators = {
        row.iCode: {
            "direction": "positive" if row.Direction > 0 else "negative",
            "denominator": row.Denominator if pd.notna(row.Denominator) else None,
        }
        for row in metadata[metadata["Type"] == "Indicator"].itertuples()
    }
    spec = {
        "entity": {"id": "uCode", "label": "uName"},
        "indicators": indicators,
        # The index itself is the overall score, not a dimension.
        "dimensions": metadata.groupby("Parent")["iCode"].agg(list).drop("Index").to_dict(),
        "missing": {"method": "mean", "by": "EurAsia_group"},
        "skew": "treat",
        "scaling": "minmax100",
        "method": "equal",
    }
    return eigenrank.evaluate(pd.read_csv(data_file), spec)


if __name__ == "__main__":
    print(evaluate_asem(*sys.argv[1:]).ranking[["rank", "entity_label", "score"]].head(6))
