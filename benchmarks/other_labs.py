"""Each study of each collection, predicted by a default model of the other studies.

The single cohorts show how often ordinary test folds are refused, and the stability over all of a
table's features, as the peers' is counted.
"""

import numpy as np
import pandas as pd

import omicsieve as sv
from benchmarks.harness import print_table
from benchmarks.wide import CORPUS, GROUPS, INDEX
from omicsieve.data.outcomes import as_outcome
from omicsieve.stats.stability import nogueira

RECALIBRATION_SAMPLES, DRAWS = 20, 10
WIDE = GROUPS["23 cohorts"]


def predicted(model, table):
    """The predictions, standardised only after a refusal, and whether there was one."""
    try:
        return model.predict(sv.Cohort(table)), False
    except sv.InputError:
        return model.predict(sv.Cohort(table), standardise=True), True


def recalls(predictions, y):
    """A sample without a call counts as half right."""
    calls = predictions["prediction"].to_numpy()
    right = np.where(pd.isna(calls), 0.5, calls == y.to_numpy())
    return pd.Series(right).groupby(y.to_numpy()).mean()


def after_recalibration(model, table, y, labelled, rng):
    order = rng.permutation(len(y))
    few, rest = order[:RECALIBRATION_SAMPLES], order[RECALIBRATION_SAMPLES:]
    cohort = sv.Cohort(table.iloc[few], y.iloc[few] if labelled else None)
    adapted = sv.recalibrate(model, cohort).model
    return recalls(predicted(adapted, table.iloc[rest])[0], y.iloc[rest]).mean()


def one_split(table, sheet, test, seed, recalibrate):
    two_classes = "class" in sheet
    y = sheet["class"] if two_classes else sheet[["time", "event"]]
    fitted = (sv.SignatureClassifier if two_classes else sv.SignatureSurvival)(random_state=seed)
    design = {
        role: sheet[c][~test]
        for role, c in (("groups", "patient"), ("batches", "study"))
        if c in sheet
    }
    model, new = fitted.fit(table[~test], y[~test], **design).model_, table[test]
    predictions, refused = predicted(model, new)
    outcome = model.stored.model.link.match(as_outcome(y[test]))
    scores = predictions["score"].fillna(predictions["score"].median()).to_numpy()
    row = {
        "score": outcome.performance(scores[None, :, None])[0],
        "size": len(model.signature),
        "refused": refused,
    }
    row["panel"] = table.columns.get_indexer(model.signature)
    if not model.stored.model.branches[0].whole_sample:
        alone = model.predict(sv.Cohort(new[model.signature]), standardise=refused)["score"]
        row["alone"] = np.allclose(alone, predictions["score"], equal_nan=True)
    if two_classes:
        right = recalls(predictions, y[test])
        row["balanced"] = right.mean()
        row["collapsed"] = row["score"] >= 0.7 and not refused and right.min() < 0.25
    if two_classes and recalibrate:
        rng = np.random.default_rng(seed)
        for name, labelled in (("labelled", True), ("unlabelled", False)):
            draws = (after_recalibration(model, new, y[test], labelled, rng) for _ in range(DRAWS))
            row[name] = np.mean(list(draws))
    return row


def on_folds(name, seed=0):
    files = ("data.csv.gz", "samples.csv", "folds.csv")
    table, sheet, folds = (pd.read_csv(CORPUS / name / file, index_col=0) for file in files)
    tests = (folds[repeat] == fold for repeat in folds for fold in folds[repeat].unique())
    rows = [one_split(table, sheet, test[table.index], seed, "study" in sheet) for test in tests]
    stability = nogueira([row.pop("panel") for row in rows], table.shape[1]).estimate
    return pd.DataFrame(rows).astype(float).assign(stability=stability, cohort=name)


def main():
    """Whole studies are the inner folds too, so the seed hardly matters."""
    splits = pd.concat([on_folds(name) for name in INDEX.index])
    ours, several = splits.groupby("cohort", sort=False).mean(), INDEX["studies"] > 1
    print_table(ours[several].reset_index().to_dict("records"))
    peers = pd.read_csv(CORPUS / "peers.csv", index_col=["tool", "cohort"])
    tools = {"omicsieve": ours} | {tool: peers.loc[tool] for tool in peers.index.levels[0]}
    for kind in ("binary", "survival"):
        names = INDEX.index[several & (INDEX["outcome_kind"] == kind)]
        means = {t: table.reindex(names, columns=ours.columns).mean() for t, table in tools.items()}
        print_table([{kind: tool, **mean} for tool, mean in means.items()])
    runs = [
        ours,
        *(
            pd.DataFrame([on_folds(n, seed).mean(numeric_only=True) for n in WIDE], WIDE)
            for seed in (1, 2)
        ),
    ]
    means = (run.loc[WIDE, ["score", "size", "stability"]].mean() for run in runs)
    print_table(
        [{"23 cohorts, seed": seed, **mean.map("{:.4f}".format)} for seed, mean in enumerate(means)]
    )
    unseen = splits["cohort"].map(several)
    parts = {"unseen studies": splits[unseen], "folds of one cohort": splits[~unseen]}
    print_table(
        [
            {
                "Test sets": name,
                "count": len(part),
                **part[["refused", "collapsed", "alone"]].mean(),
            }
            for name, part in parts.items()
        ]
    )


if __name__ == "__main__":
    main()
