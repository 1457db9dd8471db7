"""Great Expectations' Data Docs, from the `checks` view."""

import json
import shutil
from datetime import UTC, datetime
from html import escape
from pathlib import Path
from typing import Any

import great_expectations as gx
import pandas as pd
from great_expectations.core import ExpectationSuiteValidationResult, RunIdentifier
from great_expectations.core.expectation_validation_result import ExpectationValidationResultSchema
from great_expectations.data_context.types.resource_identifiers import (
    ExpectationSuiteIdentifier,
    ValidationResultIdentifier,
)

from eigenrank.messages.errors import EigenrankError
from eigenrank.reports.page import file_name
from eigenrank.spec.expectations import new_context

_MARK = ".eigenrank"


def write_data_docs(checks: pd.DataFrame, folder: Path) -> Path:
    """Write a page for each period, and return the path of their index."""
    # Earlier pages are replaced, so the folder must be one that this function made.
    if folder.exists() and any(folder.iterdir()) and not (folder / _MARK).exists():
        raise EigenrankError(f"{folder} holds other files. Choose an empty folder with --out.")
    shutil.rmtree(folder / "validations", ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARK).touch()
    context = new_context()
    now = datetime.now(UTC)
    for (evaluation, period), rows in checks.groupby(["evaluation", "period"]):
        suite = file_name(str(evaluation))
        name = file_name(str(period) or "all")
        results = [
            ExpectationValidationResultSchema().load(_inert(json.loads(each))) for each in rows["result"]
        ]
        run = RunIdentifier(name, now)
        met = int(rows["success"].sum())
        outcome = ExpectationSuiteValidationResult(
            success=met == len(rows),
            results=results,
            suite_name=suite,
            statistics={
                "evaluated_expectations": len(rows),
                "successful_expectations": met,
                "unsuccessful_expectations": len(rows) - met,
                "success_percent": 100 * met / len(rows),
            },
            meta={
                "great_expectations_version": gx.__version__,
                "expectation_suite_name": suite,
                "run_id": run.to_json_dict(),
                "active_batch_definition": {"data_asset_name": suite},
            },
        )
        context.validation_results_store.set(
            ValidationResultIdentifier(ExpectationSuiteIdentifier(suite), run, name), outcome
        )
    site: Any = {
        "class_name": "SiteBuilder",
        "show_how_to_buttons": False,
        "store_backend": {
            "class_name": "TupleFilesystemStoreBackend",
            "base_directory": str(folder.absolute()),
        },
        "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"},
    }
    context.add_data_docs_site("site", site)
    context.build_data_docs()
    return folder / "index.html"


def _inert(value: Any) -> Any:
    """A result with the markup in its texts escaped, since Data Docs put them into pages as they are."""
    if isinstance(value, dict):
        return {key: _inert(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_inert(item) for item in value]
    return escape(value, quote=False) if isinstance(value, str) else value
