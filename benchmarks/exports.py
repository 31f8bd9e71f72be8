"""Writes simulated exports for `reading.py`. Each writer returns a path and the reading options."""

import numpy as np
import openpyxl


def numbers(rows, columns):
    """Rows of text, drawn from a few so that writing is quick."""
    pool = np.random.default_rng(0).integers(100, 10**6, (min(rows, 97), columns)).astype(str)
    lines = ["\t".join(row) for row in pool]
    return (lines[i % len(lines)] for i in range(rows))


def save(path, *lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join([*lines, ""]))
    return path


def table(leading, row, *patterns, above=lambda n: ()):
    """Features in rows, and a column for each sample and pattern."""

    def write(folder, n, p):
        header = [leading, *(pattern.format(f"s{i}") for pattern in patterns for i in range(n))]
        rows = (
            f"{row.format(j=j, mz=100 + j / 7, rt=j % 997 / 50)}\t{cells}"
            for j, cells in enumerate(numbers(p, n * len(patterns)))
        )
        return save(folder / "table.tsv", *above(n), "\t".join(header), *rows), {}

    return write


def files(name, top, row, width, bottom=(), by_gene=False):
    """A file for each sample."""

    def write(folder, n, p):
        rows = [row.format(j=j, cells=cells) for j, cells in enumerate(numbers(p, width))]
        (folder / "run").mkdir()
        for i in range(n):
            save(folder / "run" / name.format(f"s{i}"), *top, *rows, *bottom)
        if not by_gene:
            return folder / "run", {}
        pairs = (f"T{j}.1,G{j // 4}" for j in range(p))
        return folder / "run", {"gene_map": save(folder / "map.csv", *pairs)}

    return write


def spectronaut_long(folder, n, p):
    rows = (f"s{i}\tP{j}\tG{j}\t{x}" for i in range(n) for j, x in enumerate(numbers(p, 1)))
    return save(folder / "r.tsv", "R.FileName\tPG.ProteinGroups\tPG.Genes\tPG.Quantity", *rows), {}


def adat(folder, n, p):
    analytes = "\t\tSeqId\t" + "\t".join(f"{j}-1" for j in range(p))
    rows = (f"s{i}\tSample\t\t{cells}" for i, cells in enumerate(numbers(n, p)))
    top = ("^HEADER", "^TABLE_BEGIN", analytes, "SampleId\tSampleType")
    return save(folder / "x.adat", *top, *rows), {}


def olink_wide(folder, n, p):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for label, start in (("Assay", "A"), ("OlinkID", "OID")):
        sheet.append([label, *(f"{start}{j}" for j in range(p))])
    for i, values in enumerate(np.random.default_rng(0).normal(5, 1, (n, p)).round(4).tolist()):
        sheet.append([f"s{i}", *values])
    book.save(folder / "npx.xlsx")
    return folder / "npx.xlsx", {}


def above_msdial(n):
    return ["\t\t\tClass" + "\tx" * n, "\t\t\tFile type" + "\tSample" * n]


STAR = [f"N_{name}\t9\t9\t9" for name in ("unmapped", "multimapping", "noFeature", "ambiguous")]
SALMON = ["Name\tLength\tEffectiveLength\tTPM\tNumReads"]
RCC = ["<Header>", "</Header>", "<Code_Summary>", "CodeClass,Name,Accession,Count"]
PEAK = "{j}\t{mz:.4f}\t{rt:.2f}"
REPORTERS = [f"Reporter intensity {kind}1 {{}}" for kind in ("corrected ", "", "count ")]

# The writer, with a usual number of samples and features.
EXPORTS = {
    "STAR": (files("{}.ReadsPerGene.out.tab", STAR, "G{j}\t{cells}", 3), 12, 60_000),
    "salmon, with a map": (
        files("{}/quant.sf", SALMON, "T{j}.1\t{cells}", 4, by_gene=True),
        6,
        200_000,
    ),
    "RCC": (files("{}.RCC", RCC, "Endogenous,G{j},N,{cells}", 1, ["</Code_Summary>"]), 48, 800),
    "NanoString table": (table("CodeClass\tName", "Endogenous\tG{j}", "{}"), 100, 800),
    "MaxQuant TMT": (table("Protein IDs", "P{j}", *REPORTERS), 60, 6000),
    "FragPipe": (
        table("Protein\tProtein ID", "x\tP{j}", "{} Spectral Count", "{} MaxLFQ Intensity"),
        60,
        6000,
    ),
    "Spectronaut pivot": (table("PG.ProteinGroups", "P{j}", "[1] {}.raw.PG.Quantity"), 60, 6000),
    "Spectronaut long": (spectronaut_long, 30, 6000),
    "DIA-NN genes": (table("Genes", "G{j}", "/runs/{}.raw"), 60, 6000),
    "ADAT": (adat, 100, 7000),
    "Olink wide": (olink_wide, 88, 92),
    "MZmine": (table("row ID\trow m/z\trow retention time", PEAK, "{}.mzML Peak area"), 60, 10_000),
    "MS-DIAL": (
        table(
            "Alignment ID\tAverage Mz\tAverage Rt(min)\tMS/MS spectrum",
            PEAK + "\tnull",
            "{}",
            above=above_msdial,
        ),
        60,
        10_000,
    ),
}
