"""The readers of microbiome, single-cell, qPCR, dosage and SPSS files, at a usual size and at ten
times that. With --atlas, also the memory for 500,000 cells by 20,000 genes (a file of 4 GB)."""

import argparse
import json
import tempfile
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pyreadstat
from scipy import sparse

import omicsieve as sv
from benchmarks.harness import cpu_seconds, print_table, run_python

RNG = np.random.default_rng(0)

ATLAS = """
import re, time
import omicsieve as sv
start = time.process_time()
cohort = sv.read({path!r}, outcome="class")
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(len(cohort), time.process_time() - start, 1024 * int(peak))
"""


def named(prefix, count):
    return [f"{prefix}{number}" for number in range(count)]


def taxa(n):
    counts = sparse.random_array((n, 5000), density=0.05, format="csr", rng=RNG).ceil()
    return counts, [["k__Bacteria", f"f__F{j // 50}", f"g__G{j // 5}"] for j in range(5000)]


def biom_json(folder, n):
    counts, lineages = taxa(n)
    cells = counts.tocoo()
    table = {
        "rows": [{"id": f"o{j}", "metadata": {"taxonomy": own}} for j, own in enumerate(lineages)],
        "columns": [{"id": name} for name in named("s", n)],
        "matrix_type": "sparse",
        "data": np.column_stack([cells.col, cells.row, cells.data]).astype(int).tolist(),
    }
    (path := folder / "json.biom").write_text(json.dumps(table))
    return path


def biom_hdf5(folder, n):
    counts, lineages = taxa(n)
    with h5py.File(path := folder / "hdf5.biom", "w") as file:
        file["sample/ids"], file["observation/ids"] = named("s", n), named("o", 5000)
        file["observation/metadata/taxonomy"] = lineages
        for part in ("data", "indices", "indptr"):
            file[f"sample/matrix/{part}"] = getattr(counts, part)
    return path


def profiles(folder, n):
    (path := folder / f"profiles{n}").mkdir()
    for sample in named("s", n):
        lines = ["#clade_name\tNCBI_tax_id\trelative_abundance", "k__Bacteria\t2\t100"]
        for j in RNG.choice(2000, 200, replace=False):
            lines += [f"k__Bacteria|g__G{j}\t2\t0.5", f"k__Bacteria|g__G{j}|s__S{j}\t2\t0.5"]
        (path / f"{sample}.txt").write_text("\n".join(lines))
    return path


def cells(folder, n):
    """20,000 genes, 5% filled, from 100 donors. The same 5,000 cells are written over and over."""
    piece = sparse.random_array((5000, 20_000), density=0.05, format="csr", rng=RNG, dtype="f4")
    piece, donors = piece.ceil(), RNG.integers(100, size=n)
    obs = pd.DataFrame({"donor": pd.Categorical(donors), "class": donors % 2}, named("c", n))
    with h5py.File(path := folder / "cells.h5ad", "w") as file:
        for key, part in (
            ("obs", obs),
            ("var", pd.DataFrame(index=named("g", 20_000))),
            ("X", piece),
        ):
            anndata.io.write_elem(file, key, part)
        for _ in range(n // 5000 - 1):
            anndata.io.sparse_dataset(file["X"]).append(piece)
    return path


def wells(folder, n):
    index = pd.MultiIndex.from_product([named("s", n), named("g", 96), range(3)])
    table = pd.DataFrame({"CT": RNG.normal(28, 5, len(index)).round(3)}, index)
    table.rename_axis(["Sample Name", "Target Name", "Well"]).to_csv(path := folder / "wells.csv")
    return path


def dosages(folder, n):
    head = "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT " + " ".join(named("s", 500))
    values = " ".join(f"{value:.3f}" for value in RNG.uniform(0, 2, 500))
    lines = ["##fileformat=VCFv4.4", '##FORMAT=<ID=DS,Number=A,Type=Float,Description="">', head]
    lines += [f"1 {j + 1} rs{j} A G . PASS . DS {values}" for j in range(n)]
    (path := folder / "imputed.vcf").write_text("\n".join(lines).replace(" ", "\t"))
    return path


def spss(folder, n):
    table = pd.DataFrame(RNG.normal(size=(n, 100)), columns=named("v", 100))
    pyreadstat.write_sav(table.assign(sample=named("s", n)), path := folder / "sheet.sav")
    return path


CASES = (
    ("BIOM JSON", "samples of 5,000 taxa", biom_json, 200),
    ("BIOM HDF5", "samples of 5,000 taxa", biom_hdf5, 200),
    ("MetaPhlAn folder", "profiles of 200 species", profiles, 100),
    ("Single cells", "cells of 20,000 genes", cells, 10_000),
    ("qPCR by well", "samples of 96 targets, thrice", wells, 100),
    ("VCF 4.4 dosages", "variants of 500 samples", dosages, 2000),
    ("SPSS", "samples of 100 columns", spss, 1000),
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--atlas", action="store_true")
    with_atlas, rows = parser.parse_args().atlas, []
    with tempfile.TemporaryDirectory() as folder:
        for name, unit, write, size in CASES:
            times = []
            for n in (size, 10 * size):
                path = write(Path(folder), n)
                times.append(cpu_seconds(lambda path=path: sv.read(path), 3, n == size))
            usual = {"Format": name, "Usual size": f"{size:,} {unit}", "CPU (s)": times[0]}
            rows.append(usual | {"Ten times that (s)": times[1]})
        print_table(rows)
        if with_atlas:
            path = cells(Path(folder), 500_000)
            samples, cpu, peak = run_python(ATLAS.format(path=str(path))).stdout.split()
            sizes = {"File (GB)": path.stat().st_size / 1e9, "Peak (GB)": int(peak) / 1e9}
            print_table([{"Samples": samples, "CPU (s)": float(cpu), **sizes}])


if __name__ == "__main__":
    main()
