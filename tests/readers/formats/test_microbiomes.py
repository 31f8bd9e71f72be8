"""BIOM, QIIME 2 and MetaPhlAn, and the ranks and names of taxa."""

import io
import json
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import omicsieve as sv
from omicsieve.readers.cohort.lineages import parse_lineage, short_name
from tests.readers.files import assert_holds, block, frame, labels, refused, said

COUNTS = {"o1": [0, 5, 1, 9], "o2": [3, 0, 0, 2], "o3": [7, 1, 40, 0]}
TAXA = [
    ["k__Bacteria", "p__Firmicutes", "c__Clostridia", "o__", "f__Lachnospiraceae", genus]
    for genus in ("g__Blautia", "g__Blautia", "g__")
]
NAMES = ["Blautia [o1]", "Blautia [o2]", "Lachnospiraceae (unclassified)"]
MATRIX = np.array(list(COUNTS.values()), float)
TAXONOMY = "Feature ID\tTaxon\tConfidence\n" + "".join(
    f"{name}\t{'; '.join(taxa)}\t0.9\n" for name, taxa in zip(COUNTS, TAXA, strict=True)
)
CLADES = {
    "UNCLASSIFIED": [10, 0, 0, 0],
    "k__Bacteria": [90, 100, 100, 100],
    "k__Bacteria|g__Blautia": [60, 0, 30, 100],
    "k__Bacteria|g__Dorea": [30, 100, 70, 0],
    "k__Bacteria|g__Blautia|s__Blautia_obeum": [45.5, 0, 30, 99],
    "k__Bacteria|g__Blautia|s__Blautia_hansenii": [14.5, 0, 0, 1],
    "k__Bacteria|g__Dorea|s__Dorea_longicatena": [30, 100, 70, 0],
    "k__Bacteria|g__Dorea|s__Dorea_longicatena|t__SGB4581": [30, 100, 70, 0],
}
SPECIES = {name: CLADES[name] for name in list(CLADES)[4:7]}


def as_json(kind):
    cells = [[*map(int, place), MATRIX[*place]] for place in np.argwhere(MATRIX)]
    rows = [{"id": o, "metadata": {"taxonomy": t}} for o, t in zip(COUNTS, TAXA, strict=True)]
    columns = [{"id": s, "metadata": {"class": c}} for s, c in zip("abcd", "xyxy", strict=True)]
    data = cells if kind == "sparse" else MATRIX.tolist()
    table = {"rows": rows, "columns": columns, "matrix_type": kind, "data": data}
    return json.dumps({**table, "type": "OTU table"})


def as_hdf5():
    h5py = pytest.importorskip("h5py")
    matrix, content = sparse.csr_array(MATRIX.T), io.BytesIO()
    with h5py.File(content, "w") as file:
        file["sample/ids"], file["observation/ids"] = list("abcd"), list(COUNTS)
        file["sample/metadata/class"], file["observation/metadata/taxonomy"] = list("xyxy"), TAXA
        for part in ("data", "indices", "indptr"):
            file[f"sample/matrix/{part}"] = getattr(matrix, part)
    return content.getvalue()


def artifact(member, content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("1f2e/metadata.yaml", "uuid: 1f2e")
        archive.writestr(f"1f2e/data/{member}", content)
    return packed.getvalue()


@pytest.mark.parametrize("form", ["sparse", "dense", "hdf5", "qza"])
def test_biom(write, form):
    content = as_json(form) if form in ("sparse", "dense") else as_hdf5()
    content = artifact("feature-table.biom", content) if form == "qza" else content
    name = "table.qza" if form == "qza" else "table.biom"
    cohort = sv.read(write(content, name), outcome="class")
    assert_holds(cohort, COUNTS)
    assert labels(cohort) == list("xyxy")
    assert block(cohort).assay == "microbiome"
    assert list(block(cohort).features.labels) == NAMES
    with refused("not a whole BIOM table|is damaged"):
        sv.read(write(content[: len(content) // 2], name))


def test_hdf5_without_its_library_says_what_it_needs(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    with refused(r"needs h5py.*omicsieve\[microbiome\]"):
        sv.read(write(b"\x89HDF\r\n\x1a\n", "x.biom"))


@pytest.mark.parametrize("taxonomy", ["column", "taxonomy.tsv", "taxonomy.qza"])
@pytest.mark.parametrize("id_column", ["sample-id", "#SampleID"])
def test_qiime_exports(write, taxonomy, id_column):
    table = pd.DataFrame(MATRIX, pd.Index(COUNTS, name="#OTU ID"), list("abcd"))
    options = {}
    if taxonomy == "column":
        table["taxonomy"] = ["; ".join(taxa) for taxa in TAXA]
    else:
        content = TAXONOMY if taxonomy.endswith("tsv") else artifact("taxonomy.tsv", TAXONOMY)
        options["annotation"] = write(content, taxonomy)
    data = write("# Constructed from biom file\n" + table.to_csv(sep="\t"), "table.tsv")
    rows = "#q2:types\tcategorical\tnumeric\na\tx\t\nb\ty\t41\nc\tx\t52\nd\ty\t38\n"
    options |= {"samples": write(f"{id_column}\tclass\tage\n{rows}", "metadata.tsv")}
    cohort = sv.read(data, outcome="class", **options)
    assert_holds(cohort, COUNTS)
    assert list(block(cohort).features.labels) == NAMES
    assert "q2" not in said(cohort)
    genera = sv.read(data, taxon_rank="genus", **options)
    assert frame(genera).to_numpy().T.tolist() == [[3, 5, 1, 11], COUNTS["o3"]]
    assert list(block(genera).features.labels) == ["Blautia", NAMES[2]]


def test_one_rank_of_a_merged_metaphlan_table(write):
    table = pd.DataFrame(CLADES, list("abcd")).T.rename_axis("clade_name")
    table.insert(0, "NCBI_tax_id", [-1, 2, *["2|1239"] * 6])
    path = write("#mpa_vJan21_CHOCOPhlAnSGB_202103\n" + table.to_csv(sep="\t"), "merged.txt")
    assert_holds(cohort := sv.read(path), SPECIES)
    assert "3 of the rank species" in said(cohort)
    assert block(cohort).assay == "microbiome"
    assert list(block(sv.read(path, taxon_rank="genus")).features.labels) == ["Blautia", "Dorea"]
    with refused("no taxa of the rank family"):
        sv.read(path, taxon_rank="family")


def test_a_folder_of_metaphlan_profiles(write):
    head = "#mpa_v30\n#SampleID\tMetaphlan_Analysis\n#clade_name\tNCBI_tax_id\trelative_abundance\n"
    for row, sample in enumerate("abcd"):
        lines = (f"{name}\t2|9\t{shares[row]}\n" for name, shares in CLADES.items() if shares[row])
        path = write(head + "".join(lines), f"profiles/{sample}_profile.txt")
    assert_holds(sv.read(path.parent), SPECIES)


def test_reads_assigned_to_a_family_alone_are_no_second_rank():
    names = ["f__A", "f__A;g__B", "f__C;g__D", "f__E;g__F"]
    table = pd.DataFrame(np.arange(16).reshape(4, 4) ** 2, list("abcd"), names)
    assert list(frame(sv.read(table))) == names


@pytest.mark.parametrize(
    ("lineage", "name"),
    [
        ("k__Bacteria; g__Akkermansia; s__muciniphila", "Akkermansia muciniphila"),
        ("k__Bacteria.g__Dorea.s__Dorea_sp._5.t__SGB1", "Dorea sp. 5 SGB1"),
        ("D_0__Bacteria;D_1__Firmicutes;D_2__uncultured bacterium", "Firmicutes (unclassified)"),
        ("Bacteria(100);Bacteroidota(98);", "Bacteroidota"),
        ("d__Bacteria;__;__", "Bacteria (unclassified)"),
        ("PWY-1|g__Dorea.s__Dorea_longicatena", None),
    ],
)
def test_short_names(lineage, name):
    assert short_name(parse_lineage(lineage)) == name


def test_studies_of_taxa_are_joined_on_all_of_them():
    one = pd.DataFrame({"g__A": [1, 0, 90], "g__B": [5, 2, 0]}, list("abc"))
    other = pd.DataFrame({"g__B": [0.5, 0.1], "g__C": [0.5, 0.9]}, list("de"))
    expected = {"g__A": [1, 0, 90, 0, 0], "g__B": [5, 2, 0, 0.5, 0.1], "g__C": [0, 0, 0, 0.5, 0.9]}
    assert_holds(sv.read(one, other), expected, "abcde")


def test_a_model_finds_its_rank_and_its_totals_come_from_all_taxa():
    rng = np.random.default_rng(0)
    counts = rng.negative_binomial(1, 0.02, (40, 30))
    counts[::2, :2] += 400
    table = pd.DataFrame(counts, [f"s{i}" for i in range(40)], [f"asv{j}" for j in range(30)])
    taxonomy = {name: f"k__Bacteria;g__G{j // 2};s__x{j}" for j, name in enumerate(table)}
    table["class"] = ["case", "control"] * 20
    reading = {"outcome": "class", "annotation": taxonomy, "taxon_rank": "genus"}
    model = sv.discover(table, "quick", positive="case", keep=["G0"], jobs=1, **reading).model
    assert model.signature == ["k__Bacteria;g__G0"]
    calls = model.predict(table, annotation=taxonomy)
    halved = table.assign(**{name: 2 * table[name] for name in list(taxonomy)[2:]})
    assert (model.predict(halved, annotation=taxonomy)["score"] < calls["score"] + 1e-9).all()
    assert model.predict(halved, annotation=taxonomy)["score"].mean() < calls["score"].mean()
    assert (calls["prediction"].to_numpy() == table["class"]).mean() > 0.9


def test_shared_sheet_with_a_trailing_tab(shared):
    folder = shared / "faults" / "qiime-trailing-tab"
    clean, tabbed = (
        sv.read(folder / "data.csv", samples=folder / name, outcome="class")
        for name in ("m1.tsv", "meta.tsv")
    )
    pd.testing.assert_frame_equal(tabbed.samples, clean.samples)
