"""The lists of the tables that evaluating one period yields."""

from eigenrank.schemas import analyses, inputs, models, results

# Every run has these.
MAIN_TABLES = (
    results.RANKING,
    models.WEIGHTS,
    models.COMPONENTS,
    models.LOADINGS,
    results.CONTRIBUTIONS,
    results.COMPARISON,
    results.AGREEMENT,
    results.VERDICT_REASONS,
    results.FINDINGS,
    models.TREE,
)
# Each of these is a view, and a frame of the Python API.
SHOWN_TABLES = (
    *MAIN_TABLES,
    results.DIMENSIONS,
    results.COMPONENT_SCORES,
    analyses.TOPSIS,
    analyses.COUPLING,
    analyses.OBSTACLES,
    results.SENSITIVITY,
    results.INFLUENCE,
    results.CHECKS,
    inputs.CORRECTED,
    inputs.ADJUSTED,
)
RESULT_TABLES = (
    *SHOWN_TABLES,
    inputs.ORIGINALS,
    inputs.CARRIED,
    inputs.ALIASES,
    inputs.STANDARD_ERRORS,
    inputs.GATE_VALUES,
)
