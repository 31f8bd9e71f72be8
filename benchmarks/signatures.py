"""Accuracy, panel size and stability on the peers' fixed splits, beside the peers' figures."""

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score, r2_score, roc_auc_score

import omicsieve as sv
from benchmarks.harness import SHARED, load_tables, print_table
from omicsieve.stats.intervals import mean_interval
from omicsieve.stats.stability import nogueira

REFERENCE = SHARED / "reference" / "signatures"
TWO_CLASS = ("colon", "leukemia", "prostate", "pomeroy", "west", "subramanian")
FIGURES = ["score", "size", "stability"]


def auc(fitted, X, y):
    chances = fitted.predict_proba(X)
    return roc_auc_score(y, chances[:, 1] if chances.shape[1] == 2 else chances, multi_class="ovr")


TASKS = {
    **dict.fromkeys((*TWO_CLASS, "srbct"), (sv.SignatureClassifier, "class", auc)),
    "riboflavin": (
        sv.SignatureRegressor,
        "log_production",
        lambda fitted, X, y: r2_score(y, fitted.predict(X)),
    ),
    "ovarian": (sv.SignatureSurvival, ["time", "event"], sv.SignatureSurvival.score),
}


def on_fixed_splits(name, seed=0):
    make, outcome, score = TASKS[name]
    table, samples = load_tables(name)
    X, y = table.to_numpy(), samples[outcome].to_numpy()
    groups = samples["patient"].to_numpy() if "patient" in samples else np.arange(len(y))
    folds = pd.read_csv(REFERENCE / f"{name}_splits.csv", index_col=0).loc[table.index]
    scores, panels = [], []
    for test in (folds[repeat].to_numpy() == fold for repeat in folds for fold in range(5)):
        fitted = make(random_state=seed).fit(X[~test], y[~test], groups[~test])
        scores.append(score(fitted, X[test], y[test]))
        panels.append(fitted.get_support(indices=True))
    sizes = [len(panel) for panel in panels]
    return np.mean(scores), np.mean(sizes), nogueira(panels, X.shape[1]).estimate


def breast_tcga():
    folder = SHARED / "data" / "breast_tcga"
    train, test = (
        sv.read(
            {block: folder / f"{block}.csv.gz" for block in ("mrna", "mirna")},
            samples=folder / "samples.csv",
            outcome="class",
            where=f"split={split}",
        )
        for split in ("train", "test")
    )
    model = sv.discover(train, max_size=26, permutations=0).model
    called = sv.validate(model, test).predictions
    return {
        "Cohort": "breast_tcga, test split",
        "Markers": len(model.signature),
        "Misclassified": f"{(called['class'] != called['prediction']).sum()} of {len(called)}",
        "Balanced error": 1 - balanced_accuracy_score(called["class"], called["prediction"]),
    }


def shown(figures):
    score, size, stability = figures
    return f"{score:.3f} / {size:.1f} / {stability:.2f}"


def main():
    peers = pd.read_csv(REFERENCE / "peers.csv", index_col=["peer", "cohort"])[FIGURES]
    ours = pd.DataFrame.from_dict({n: on_fixed_splits(n) for n in TASKS}, "index", columns=FIGURES)
    tables = {"omicsieve": ours} | {p: peers.loc[p] for p in ("glmnet_lasso", "sklearn_svm_grid")}
    six = {name: table.loc[list(TWO_CLASS)] for name, table in tables.items()}
    rows = [
        {"Cohort": n} | {k: shown(t.loc[n]) if n in t.index else "" for k, t in tables.items()}
        for n in TASKS
    ]
    rows.insert(6, {"Cohort": "Mean of these six"} | {k: shown(t.mean()) for k, t in six.items()})
    print_table(rows)

    def paired(gains):
        return "{:+.3f} ({:+.3f} to {:+.3f})".format(gains.mean(), *mean_interval(gains))

    print_table(
        [
            {"omicsieve minus": name}
            | {key: paired((six["omicsieve"] - table)[key].to_numpy()) for key in FIGURES}
            for name, table in list(six.items())[1:]
        ]
    )
    seeds = [np.mean([on_fixed_splits(name, s) for name in TWO_CLASS], axis=0) for s in range(1, 6)]
    print_table([{"random_state": s, "Mean of six": shown(m)} for s, m in enumerate(seeds, 1)])
    print_table([breast_tcga()])


if __name__ == "__main__":
    main()
