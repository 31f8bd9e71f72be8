"""The files that each study may write, as glob patterns.

They let a run refuse before the analysis. A name that is missing here is still never written over.
"""

_OF_PREDICTIONS = (
    "roc confusion calibration decision decision_* predicted kaplan_meier versus versus_decision "
    "subgroups"
)

# The files beside result.json and report.html, and the stems of the figures.
_STUDIES = {
    "audit": ("", "shuffles"),
    "benchmark": ("results.csv", "differences score_and_*"),
    "causal": (
        "edges.csv members.csv equivalents.csv left_out.csv network.graphml",
        "network",
    ),
    "compare": (
        "rankings.csv overlap.csv overlap_by_size.csv consensus.csv curves.csv functional.csv "
        "functional_pairs.csv shared_functions.csv enrichment.csv",
        "overlap functional_similarity dendrogram overlap_by_size stability trade_off "
        "auc r2 c_index",
    ),
    "differential": (
        "differential.csv contrasts.csv studies.csv gene_sets.csv methods.md",
        "volcano* mean_difference* p_values* mean_variance* heat_map top_features by_study "
        "gene_sets",
    ),
    "discover": (
        "model.json protocol.toml methods.md signature.csv predictions.csv enrichment.csv",
        f"{_OF_PREDICTIONS} permutations panel_size comparison batches *by_batch markers map_by_*",
    ),
    "plan": ("learning_curve.csv", "learning_curve validation_size"),
    "recalibrate": ("model.json methods.md shifts.csv", "shifts"),
    "subtypes": (
        "subtypes.csv markers.csv model.json methods.md",
        "evidence consensus map markers kaplan_meier",
    ),
    "validate": (
        "predictions.csv methods.md",
        f"{_OF_PREDICTIONS} agreement by_batch random_signatures",
    ),
}


def result_names(study: str) -> list[str]:
    files, figures = _STUDIES[study]
    drawn = [f"figures/{stem}.{end}" for stem in figures.split() for end in ("svg", "pdf", "csv")]
    return ["result.json", "report.html", *files.split(), *drawn]
