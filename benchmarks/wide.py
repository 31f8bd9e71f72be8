"""The standard protocol on single cohorts, on the peers' fixed splits, over three seeds.

It runs `omicsieve benchmark` on a suite that it writes from the corpus's index. Give protocols as
arguments to run others.
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
import tomli_w

import omicsieve as sv
from benchmarks.harness import SHARED, print_table
from omicsieve.stats.intervals import mean_interval

CORPUS, REFERENCE = SHARED / "corpus", SHARED / "reference/signatures"
INDEX = pd.read_csv(CORPUS / "index.csv", index_col=0)
SINGLE = INDEX[INDEX["studies"] == 1]
GROUPS = {
    "23 cohorts": list(SINGLE.index[SINGLE["outcome_kind"] == "binary"]),
    "six arrays": ["colon", "leukemia", "prostate", "pomeroy", "west", "subramanian"],
    **{name: [name] for name in ("srbct", "ovarian", "aml_survival", "riboflavin")},
}
OUTCOMES = {
    "ovarian": {"outcome": "time", "event": "event"},
    "aml_survival": {"outcome": "time", "event": "event"},
    "riboflavin": {"outcome": "log_production"},
}
PEER_NAMES = {
    "glmnet_lasso": "glmnet",
    "sklearn_svm_grid": "svm_grid",
    "forest_all_features": "forest",
}
FIGURES = ["score", "size", "stability"]


def entry(name):
    if name in INDEX.index:
        files = [CORPUS / name / file for file in ("data.csv.gz", "samples.csv", "folds.csv")]
    else:
        folder = SHARED / "data" / name
        files = [
            folder / "expression.csv.gz",
            folder / "samples.csv",
            REFERENCE / f"{name}_splits.csv",
        ]
    paths = dict(zip(("data", "samples", "splits"), map(str, files), strict=True))
    return {"name": name, **paths, **OUTCOMES.get(name, {"outcome": "class"}), "batch": "none"}


def ours(protocols, seeds=range(3)):
    cohorts = [entry(name) for names in GROUPS.values() for name in names]
    with tempfile.TemporaryDirectory() as folder:
        suite = Path(folder) / "suite.toml"
        suite.write_text(tomli_w.dumps({"protocols": protocols, "cohorts": cohorts}))
        runs = [sv.benchmark(suite, seed=seed, jobs=1).tables["results"] for seed in seeds]
    table = pd.concat(runs).rename(columns={"estimate": "score", "protocol": "tool"})
    return table.groupby(["tool", "cohort"])[FIGURES].mean()


def peers():
    older = (
        pd.read_csv(REFERENCE / "peers.csv").rename(columns={"peer": "tool"}).replace(PEER_NAMES)
    )
    both = pd.concat([pd.read_csv(CORPUS / "peers.csv"), older])
    return both.set_index(["tool", "cohort"])[FIGURES]


def cell(table, names):
    if not set(names) <= set(table.index):
        return ""
    score, size, stability = table.loc[names].mean()
    return f"{score:.3f} / " + ("all" if pd.isna(stability) else f"{size:.1f} / {stability:.2f}")


def main():
    protocols = sys.argv[1:] or ["standard"]
    figures = pd.concat([ours(protocols), peers()])
    tools = {t: figures.loc[t] for t in (*protocols, "glmnet", "svm_grid", "ridge", "forest")}
    groups = GROUPS | {name: [name] for name in GROUPS["23 cohorts"] + GROUPS["six arrays"]}
    print_table([{"Cohorts": g} | {t: cell(tools[t], groups[g]) for t in tools} for g in groups])
    first, rows = tools.pop(protocols[0])["score"][GROUPS["23 cohorts"]], []
    for name, table in tools.items():
        gains = (first - table["score"]).dropna().to_numpy()
        shown = "{:+.4f} ({:+.3f} to {:+.3f})".format(gains.mean(), *mean_interval(gains))
        rows.append({f"{protocols[0]} minus": name, "AUC on the 23": shown})
    print_table(rows)


if __name__ == "__main__":
    main()
