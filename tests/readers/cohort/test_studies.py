"""Tables of several studies, and the platform that a panel is meant for."""

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from tests.readers.files import block, frame, labels, refused, said

GENES = [f"G{number}" for number in range(60)]


def study(name, samples=12, genes=GENES, seed=0):
    """Log2 values, with the first gene raised in the cases."""
    rng = np.random.default_rng(seed)
    means = np.array([3 + int(gene[1:]) % 11 for gene in genes])
    values = means + rng.normal(0, 0.5, (samples, len(genes)))
    values[::2, 0] += 3
    index = pd.Index([f"{name}{number}" for number in range(samples)], name="sample")
    return pd.DataFrame(values, index, genes)


def sheet(*tables):
    return pd.concat(
        pd.DataFrame({"class": np.resize(["case", "control"], len(one))}, one.index)
        for one in tables
    )


def saved(folder, **tables):
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv")
    return [folder / f"{name}.csv" for name in tables]


@pytest.mark.parametrize("sheets", ["one", "each", "swapped", "inside"])
def test_studies_are_joined_on_their_common_features(tmp_path, sheets):
    a, b = study("a", genes=GENES[:50]), study("b", 10, GENES[:9:-1], 1)
    given = {"one": sheet(b, a), "each": [sheet(a), sheet(b)], "swapped": [sheet(b), sheet(a)]}
    oslo, rome = (t.join(sheet(t)) if sheets == "inside" else t for t in (a, b))
    files = saved(tmp_path, oslo=oslo, rome=rome.rename(columns={"class": "Class"}))
    cohort = sv.read(*files, samples=given.get(sheets), outcome="class")
    expected = pd.concat([a, b], join="inner")
    np.testing.assert_allclose(frame(cohort)[expected.columns], expected, rtol=1e-6)
    assert frame(cohort).shape == (22, 40)
    assert labels(cohort) == ["case", "control"] * 11
    assert cohort.batches.name == "study"
    assert list(cohort.batches.labels) == ["oslo"] * 12 + ["rome"] * 10


def test_each_sample_is_brought_to_the_log_scale_by_itself():
    logs, raw = study("a"), 2 ** study("b", seed=1)
    counts = (2 ** (study("c", seed=2) - 4)).round()
    counts["OTHER"] = 50_000
    cohort = sv.read({"logs": logs, "raw": raw, "counts": counts})
    per_million = np.log2((counts + 0.5).div(counts.sum(axis=1) + 1, axis=0) * 1e6)
    expected = pd.concat([logs, np.log2(raw), per_million[GENES]])
    np.testing.assert_allclose(frame(cohort), expected, atol=0.3)
    np.testing.assert_allclose(frame(cohort).iloc[24:], per_million[GENES])
    assert block(cohort).assay == "log"
    assert "counts (log2 counts per million" in said(cohort)
    fewer = sv.read({"logs": logs, "raw": raw[:6], "counts": counts[:6]})
    pd.testing.assert_frame_equal(frame(fewer), frame(cohort).loc[fewer.sample_ids])


def test_platforms_are_joined_by_symbol_and_ensembl_ids_without_versions():
    ensembl = {gene: f"ENSG{number:011}" for number, gene in enumerate(GENES)}
    a, b = study("a").add_suffix("_at"), study("b", seed=1).rename(columns=ensembl)
    a["again_at"] = a["G0_at"] + 1
    probes = {**{f"{gene}_at": gene for gene in GENES}, "again_at": "G0"}
    genes = pd.DataFrame({"id": [f"{e}.2" for e in ensembl.values()], "symbol": GENES})
    annotations = [pd.Series(probes, name="symbol").to_frame(), genes]
    cohort = sv.read({"a": a, "b": b.add_suffix(".9")}, annotation=annotations)
    assert list(frame(cohort)) == GENES
    np.testing.assert_allclose(frame(cohort)["G0"][:12], a["G0_at"] + 0.5)
    versions = sv.read({"b": b.add_suffix(".9"), "c": b.rename(index="c{}".format)})
    assert list(frame(versions)) == list(ensembl.values())


def test_reused_ids_are_ambiguous_until_each_table_has_a_sheet_or_a_name(tmp_path):
    a, b = study("S"), study("S", seed=1)
    files = saved(tmp_path, oslo=a, rome=b)
    with refused("two studies that reuse ids, or two measurements of the same samples"):
        sv.read(*files, samples=sheet(a), outcome="class")
    cohort = sv.read(*files, samples=[sheet(a), sheet(b)], outcome="class")
    assert len(cohort) == 24
    assert cohort.sample_ids[12] == "rome:S0"
    assert len(sv.read({"blood": a, "tumour": b}).blocks) == 2


def test_a_study_is_not_lost_for_want_of_a_sheet():
    a, b = study("a", 20), study("b", 6)
    with refused("no sample of 'b'"):
        sv.read({"a": a, "b": b}, samples=sheet(a), outcome="class")


def test_the_sheets_batches_count_only_if_no_two_studies_share_one():
    a, b = study("a"), study("b", seed=1)
    for batches, used in (([1, 2, 3, 4], "batch"), ([1, 2, 1, 2], "study")):
        given = sheet(a, b).assign(batch=np.repeat(batches, 6))
        assert sv.read({"a": a, "b": b}, samples=given).batches.name == used


@pytest.mark.parametrize("form", ["list", "rows", "columns", "frame", "parquet"])
def test_the_target_platform_limits_the_features(tmp_path, form):
    target = study("t", 50, [*GENES[5:55], "G99"])
    target.to_parquet(tmp_path / "t.parquet")
    rows, columns = saved(tmp_path, rows=target, columns=target.T)
    forms = {"list": list(target), "rows": rows, "columns": columns, "frame": target}
    cohort = sv.read(study("a"), for_=forms.get(form, tmp_path / "t.parquet"))
    assert list(frame(cohort)) == GENES[5:55]


def test_a_model_of_joined_studies_says_so_and_takes_new_studies_of_another_release():
    ensembl = {gene: f"ENSG{number:011}" for number, gene in enumerate(GENES)}
    sizes = {"a": 16, "b": 16, "c": 200, "d": 200}
    a, b, c, d = (study(n, sizes[n], seed=ord(n)).rename(columns=ensembl) for n in sizes)
    target = [f"{name}.3" for name in list(a)[:30]]
    result = sv.discover(
        {"a": a, "b": b}, "quick", samples=sheet(a, b), outcome="class", for_=target, jobs=1
    )
    assert "joined on their 60 common features" in result.methods
    assert "also measures: 30 of 60 features" in result.methods
    alone = result.model.predict(c.add_suffix(".7").T)
    together = result.model.predict({"c": c.add_suffix(".7"), "d": d})
    np.testing.assert_allclose(together["score"][:200], alone["score"])
    checked = sv.validate(result.model, {"c": c, "d": d}, samples=[sheet(c), sheet(d)])
    assert checked.samples == 400
    # One gene alone has a true AUC of 1.000, and 400 new samples measure the model's to 0.01.
    assert checked.performance.estimate > 0.95


def test_shared_faults_of_platforms(shared):
    folder = shared / "faults" / "ensembl-versions"
    cohort = sv.read(folder / "data.csv", samples=folder / "samples.csv", outcome="class")
    model = sv.discover(cohort, "quick", jobs=1).model
    bare, newer = (model.predict(folder / name) for name in ("new_bare.csv", "new_v7.csv"))
    pd.testing.assert_frame_equal(bare, newer)
    folder = shared / "faults" / "array-to-rnaseq"
    cohort = sv.read(folder / "array.csv.gz", for_=folder / "counts.csv.gz")
    arrays, counts = (pd.read_csv(folder / f"{name}.csv.gz").gene for name in ("array", "counts"))
    assert set(block(cohort).features.ids) >= set(arrays) & set(counts)
    assert len(block(cohort).features) < len(arrays)
