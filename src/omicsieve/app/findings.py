"""What a finished run found, for the list of runs and the top of its page."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

from omicsieve.api.results import load_result
from omicsieve.app.runs import Run
from omicsieve.errors import InputError, counted
from omicsieve.protocol.model_file import DO_NOT_RELY, NO_SIGNAL_AT_DISCOVERY

_SIGNALS = {"none": "no signal", "uncertain": "inconclusive", "confounded": "confounded"}
_AGREEMENTS = {"worse": "worse than at discovery", "too few samples": "too few samples"}
_METRICS = {"auc": "AUC", "r2": "R²", "c_index": "C"}


def note_findings(run: Run, files: dict[str, Path], log: str) -> None:
    if "result.json" not in files:  # `predict` has no verdict, but may warn.
        run.message = next((line for line in log.splitlines() if line.startswith(DO_NOT_RELY)), "")
        run.is_doubtful = bool(run.message)
        return
    try:
        result = load_result(files["result.json"])
    except InputError as error:
        run.message = str(error)
        return
    doubts = _doubts(vars(result))
    run.message, run.finding = result.verdict, ", ".join([*_figures(result), *doubts])
    run.is_doubtful = bool(doubts) or NO_SIGNAL_AT_DISCOVERY in result.verdict


def _doubts(keys: dict[str, Any]) -> list[str]:
    doubts = [_SIGNALS.get(keys.get("signal", ""))]
    if keys["kind"] == "validate":
        doubts.append(_AGREEMENTS.get(keys.get("agreement", "")))
        doubts.append("calls fail" if keys.get("calls_hold") is False else None)
    return [doubt for doubt in doubts if doubt]


def _figures(result: SimpleNamespace) -> list[str]:
    keys, figures = vars(result), []
    if clusters := keys.get("clusters"):
        figures.append("no subtypes" if clusters == 1 else counted(clusters, "subtype"))
    if signature := keys.get("signature"):
        figures.append(counted(len(signature), "marker"))
    if (performance := keys.get("performance")) and performance.estimate is not None:
        metric = _METRICS.get(performance.metric, performance.metric)
        figures.append(f"{metric} {performance.estimate:.2f}")
    if "discoveries" in keys:
        figures.append(counted(result.discoveries, "discovery", "discoveries"))
    if "n_edges" in keys:
        figures.append(counted(result.n_edges, "edge"))
    if "methods" in keys:
        figures.append(counted(len(result.methods), "method"))
    return figures
