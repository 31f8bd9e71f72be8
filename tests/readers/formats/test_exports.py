"""The exports of aligners, search engines and instruments."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import omicsieve as sv
from tests.readers.examples import tabbed
from tests.readers.files import SHEET, assert_holds, block, labels, refused, said

NAN = np.nan
SUMMARIES = ("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous")
GDC = """# gene-model: GENCODE v36
gene_id|gene_name|gene_type|unstranded|stranded_first|stranded_second|tpm_unstranded
"""


def star(*genes):
    return tabbed("".join(f"{row}\n" for row in (*(f"{n}|9|9|9" for n in SUMMARIES), *genes)))


@pytest.mark.parametrize(
    ("a", "b", "column", "counts"),
    [
        ("100|48|52", "60|31|29", "unstranded", [100, 60]),
        ("100|97|4", "60|59|2", "stranded_first", [97, 59]),
        ("100|4|97", "60|2|59", "stranded_second", [97, 59]),
        ("100|4|97", "60|31|29", "unstranded", [100, 60]),
    ],
)
def test_star_goes_by_the_strand_that_the_counts_show(write, tmp_path, a, b, column, counts):
    write(star(f"g1|{a}", "g2|0|0|0"), "run/a_ReadsPerGene.out.tab")
    write(star("g2|0|0|0", f"g1|{b}"), "run/b_ReadsPerGene.out.tab")
    write("chr1\t5\t9\t1\t1\t0\t3\t0\t20\n", "run/a_SJ.out.tab")
    cohort = sv.read(tmp_path / "run")
    assert_holds(cohort, {"g1": counts, "g2": [0, 0]}, "ab")
    assert f"the column {column!r}" in said(cohort)
    assert block(cohort).assay == "counts"
    assert_holds(
        sv.read(tmp_path / "run", quantity="unstranded"), {"g1": [100, 60], "g2": [0, 0]}, "ab"
    )


def test_a_gdc_download_with_its_sample_sheet(write, tmp_path):
    (tmp_path / "gdc").mkdir()
    name = "{}.rna_seq.augmented_star_gene_counts.tsv".format
    for folder, file, count in (("u1", "x", 10), ("u2", "y", 20)):
        rows = "".join(f"{n}|||9|9|9|\n" for n in SUMMARIES) + f"E1.5|TP53|coding|{count}|5|5|1.5\n"
        write(tabbed(GDC + rows), f"gdc/{folder}/{name(file)}")
    sheet = write(f"File ID,File Name,class\nu2,{name('y')},ill\nu1,{name('x')},well\n")
    cohort = sv.read(tmp_path / "gdc", samples=sheet, outcome="class")
    assert_holds(cohort, {"E1.5": [10, 20]}, "xy")
    assert (labels(cohort), list(block(cohort).features.labels)) == (["well", "ill"], ["TP53"])
    assert_holds(sv.read(tmp_path / "gdc", quantity="tpm"), {"E1.5": [1.5, 1.5]}, "xy")


ESTIMATES = {
    "{}/quant.sf": ("Name|Length|EffectiveLength|TPM|NumReads", "{t}|900|800|7|{n}"),
    "{}/abundance.tsv": ("target_id|length|eff_length|est_counts|tpm", "{t}|900|800|{n}|7"),
    "{}.isoforms.results": (
        "transcript_id|gene_id|length|effective_length|expected_count|TPM|FPKM|IsoPct",
        "{t}|{g}|900|800|{n}|7|6|50",
    ),
}
BY_GENE = {"G1": [4, 8], "G2": [10, 20]}


def estimates(write, tmp_path, path, name="{t}"):
    (tmp_path / "run").mkdir()
    header, row = map(tabbed, ESTIMATES[path])
    for times, sample in enumerate("ab", 1):
        rows = (
            row.format(t=name.format(t=t, g=g), g=g, n=n * times)
            for t, g, n in (("T1.2", "G1", 1.5), ("T3.1", "G2", 10), ("T2.1", "G1", 2.5))
        )
        write("\n".join([header, *rows, ""]), f"run/{path.format(sample)}")
    return tmp_path / "run"


@pytest.mark.parametrize("path", ESTIMATES)
@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("T1.2,G1\nT2.1,G1\nT3.1,G2\nT4.1,G3\n", "map.csv"),
        (
            "Gene name\tGene stable ID\tTranscript stable ID\nA\tG1\tT1\nA\tG1\tT2\nB\tG2\tT3\n",
            "m.txt",
        ),
        (
            "".join(
                f'1\tx\texon\t1\t9\t.\t+\t.\tgene_id "G{g}"; transcript_id "T{t}";\n'
                for g, t in ("11", "11", "12", "23")
            ),
            "a.gtf",
        ),
    ],
)
def test_transcripts_are_summed_to_genes(write, tmp_path, path, text, name):
    cohort = sv.read(estimates(write, tmp_path, path), gene_map=write(text, name))
    assert_holds(cohort, BY_GENE, "ab")
    assert block(cohort).assay == "counts"


def test_rsem_and_gencode_name_the_genes_themselves(write, tmp_path):
    assert_holds(sv.read(estimates(write, tmp_path, "{}.isoforms.results")), BY_GENE, "ab")
    (tmp_path / "run").rename(tmp_path / "rsem")
    cohort = sv.read(
        estimates(write, tmp_path, "{}/quant.sf", "{t}|ENS{g}|-|-|x-1|N{g}|900|coding|")
    )
    assert_holds(cohort, {f"ENS{gene}": sums for gene, sums in BY_GENE.items()}, "ab")
    assert list(block(cohort).features.labels) == ["NG1", "NG2"]


def test_transcripts_without_a_map_or_with_a_wrong_one(write, tmp_path):
    folder = estimates(write, tmp_path, "{}/quant.sf")
    assert "are transcripts. To sum them to genes, add `gene_map`" in said(sv.read(folder))
    with refused("has none of the data's features"):
        sv.read(folder, gene_map={"X": "G"})
    with refused("lacks 2 of 3 transcripts"):
        sv.read(folder, gene_map={"T1": "G"})
    cohort = sv.read(folder, gene_map={"T1": "G", "T2": "G"}, quantity="TPM")
    assert_holds(cohort, {"G": [14, 14]}, "ab")
    assert "left out (1): 'T3.1'" in said(cohort)


def test_logged_transcripts_are_not_summed():
    table = pd.DataFrame(np.random.default_rng(0).normal(5, 2, (9, 40))).add_prefix("T")
    with refused("log scale"):
        sv.read(table, gene_map=dict.fromkeys(table, "G"))


RCC = """<Header>\nFileVersion,1.7\n</Header>\n\n<Sample_Attributes>\nID,{0}\n</Sample_Attributes>

<Lane_Attributes>\nID,1\nFovCounted,550\nCartridgeID,c7\n</Lane_Attributes>\n\n<Code_Summary>
CodeClass,Name,Accession,Count\nPositive,POS_A(128),ERCC_1,9000\nEndogenous1,miR-1|0.014,M1,{1}
Negative,NEG_A(0),ERCC_2,3\nHousekeeping,ACTB,NM_1,500\n</Code_Summary>\n\n<Messages>\n</Messages>
"""


def test_rcc_files(write, tmp_path):
    for lane, sample in enumerate("ab"):
        write(RCC.format(sample, 10 + lane).replace("\n", "\r\n"), f"run/lane{lane}.RCC")
    cohort = sv.read(tmp_path / "run", samples=write(SHEET), outcome="class")
    assert_holds(cohort, {"miR-1": [10, 11], "ACTB": [500, 500]}, ["lane0", "lane1"])
    assert (labels(cohort), list(cohort.samples["CartridgeID"])) == (["x", "y"], ["c7", "c7"])
    with refused("not a whole RCC file"):
        sv.read(write(RCC[: RCC.index("Negative")], "cut.RCC"))
    with refused("PlexSet"):
        sv.read(write(RCC.format("a", 1).replace("Endogenous1", "Endogenous1s"), "plex.RCC"))


@pytest.mark.parametrize(
    "table",
    [
        "Probe Name,Accession #,Class Name,Avg Count,%CV,a,b\nIL6,N1,Endogenous,5,1,4,6\n"
        "POS_A,E1,Positive,9,1,9,9\nTNF,N2,Endogenous,8,1,7,9\n",
        "File Name,,,a,b\nBinding Density,,,0.5,0.6\nReporter Counts,,,,\n"
        "Code Class,Name,Accession,,\n"
        "Negative,NEG_A,E1,1,2\nEndogenous,IL6,N1,4,6\nEndogenous,TNF,N2,7,9\n",
    ],
)
def test_nanostring_tables(read, table):
    assert_holds(read(table), {"IL6": [4, 6], "TNF": [7, 9]}, "ab")


PROTEINS = {"P1": [1000, NAN], "P2": [3000, 4000]}


@pytest.mark.parametrize(
    "table",
    [
        "Protein|Protein ID|Gene|Combined Spectral Count|a Spectral Count|b Spectral Count|"
        "a Intensity|b Intensity|a Unique Intensity|b Unique Intensity\n"
        "x|P1|A|5|2|3|1000|0|7|7\ncontam_y|P9|KRT1|5|2|3|500|500|7|7\nz|P2|B|5|2|3|3000|4000|7|7\n",
        "Index|NumberPSM|Gene|MaxPepProb|ReferenceIntensity|a|b|RefInt_1\n"
        "P1|4|A|1|20|1000|NA|5\nP2|4|B|1|20|3000|4000|5\n",
        "PG.ProteinGroups|PG.Genes|PG.Qvalue|[1] a.raw.PG.NrOfPrecursorsIdentified|"
        "[2] b.htrms.PG.NrOfPrecursorsIdentified|[1] a.raw.PG.Quantity|[2] b.htrms.PG.Quantity\n"
        "P1|A|0.01|3|3|1000|Filtered\nP2|B|0.01|3|3|3000|4000\n",
        "R.Condition|R.FileName|PG.ProteinGroups|PG.Genes|PG.Quantity|EG.PrecursorId\n"
        "x|a|P1|A|1000|p\nx|a|P1|A|1000|q\nx|a|P2|B|3000|r\ny|b|P2|B|4000|r\ny|b|P1|A|NaN|p\n",
    ],
    ids=["FragPipe", "TMT-Integrator", "Spectronaut pivot", "Spectronaut long"],
)
def test_protein_tables(read, table):
    cohort = read(tabbed(table))
    assert_holds(cohort, PROTEINS, "ab")
    assert list(block(cohort).features.labels) == ["A", "B"]


def test_two_spectronaut_runs_under_one_name(read):
    with refused("several values of PG.Quantity for 'P1' in 'a'"):
        read("R.FileName,PG.ProteinGroups,PG.Quantity\na,P1,100\na,P1,200\n")


def test_a_diann_gene_matrix(read):
    table = (
        "Genes|N.Sequences|N.Proteotypic.Sequences|/x/a.d|/x/b.d\nP1|3|2|1000\nP2|9|9|3000|4000\n"
    )
    assert_holds(read(tabbed(table)), PROTEINS, "ab")


def maxquant(*columns):
    numbers = [str(100 * (j + 1)) for j in range(len(columns))]
    return "\t".join(["Protein IDs", *columns]) + "\n" + "\t".join(["P1", *numbers]) + "\n"


def test_maxquant_with_isobaric_tags(read):
    channels = ["1", "2", "1 A", "2 A", "1 B", "2 B"]
    table = maxquant(
        *(f"Reporter intensity {kind}{c}" for kind in ("", "count ") for c in channels)
    )
    cohort = read(table)
    assert_holds(cohort, {"P1": [300, 400, 500, 600]}, channels[2:])
    assert list(cohort.samples["batch"]) == list("AABB")
    one_set = maxquant(
        "Reporter intensity corrected 1", "Reporter intensity corrected 2", "Intensity"
    )
    assert_holds(read(one_set), {"P1": [100, 200]}, "12")


def test_maxquant_with_silac(read):
    ratios = [f"Ratio H/L {kind}{name}" for kind in ("", "normalized ", "count ") for name in "ab"]
    channels = ["L", "H", "a", "L a", "H a", "b", "L b", "H b"]
    table = maxquant(*ratios, *(f"Intensity {c}" for c in channels), "Ratio H/L normalized")
    assert_holds(read(table), {"P1": [300, 400]}, "ab")
    by_channel = {"P1": [1000, 1100, 1300, 1400]}, ["L a", "H a", "L b", "H b"]
    assert_holds(read(table, quantity="Intensity"), *by_channel)
    assert_holds(read(table, "sample,class\nL a,x\nH a,y\nL b,x\nH b,y\n"), *by_channel)


PEAKS = {"mz101.5_rt2": [1000, NAN], "mz202.25_rt3.5": [3000, 4000]}


def test_the_full_export_of_mzmine(read):
    own = [
        f"datafile:{s}.mzML:{c}" for s in "ab" for c in ("mz", "height", "area", "feature_state")
    ]
    table = (
        f"id,area,mz_range:min,rt,mz,spectral_db_matches:compound_name,{','.join(own)}\n"
        "7,9,101,2,101.5,urea,101.5,5,1.0E3,DETECTED,,,,UNKNOWN\n"
        "9,9,202,3.5,202.25,,202.2,5,3000,DETECTED,202.3,6,4000,ESTIMATED\n"
    )
    cohort = read(table, SHEET)
    assert_holds(cohort, PEAKS, ["a.mzML", "b.mzML"])
    assert block(cohort).features.labels[0] == "urea"


MSDIAL = """\
|||||Class|x|y|x|x
|||||File type|Sample|Sample||
|||||Injection order|2|1||
|||||Batch ID|1|1|Average|Stdev
Alignment ID|Average Rt(min)|Average Mz|Metabolite name|Fill %|MS/MS spectrum|a|b|x|x
0|2|101.5|urea|0.5|50:1 60:2|1000|0|1|1
1|3.5|202.25|Unknown|1|null|3000|4000|1|1
"""


@pytest.mark.parametrize("separator", "\t,;")
def test_msdial(read, separator):
    cohort = read(MSDIAL.replace("|", separator), outcome="Class")
    assert_holds(cohort, PEAKS, "ab")
    assert (labels(cohort), list(cohort.samples["Injection order"])) == (["x", "y"], [2, 1])
    assert list(block(cohort).features.labels) == ["urea", "mz202.25_rt3.5"]


def test_msdial_without_the_labels_of_its_upper_rows(read):
    table = MSDIAL.replace("MS/MS spectrum", "S/N average")
    for label in ("Class", "File type", "Injection order", "Batch ID"):
        table = table.replace(label, "")
    assert_holds(read(tabbed(table), outcome="Class"), PEAKS, "ab")


ADAT = tabbed("""\
!Checksum|abc
^HEADER
!Title|one, two, three
^COL_DATA
!Name|SeqId|Target|Type
^ROW_DATA
!Name|PlateId|PlatePosition|SampleId|SampleType|NormScale_20
^TABLE_BEGIN
|||||SeqId|10-1|11-2_3|12-3
|||||Target|IL-6|TNF|HCE
|||||Type|Protein|Protein|Hybridization Control Elution
PlateId|PlatePosition|SampleId|SampleType|NormScale_20||||
p|A1|a|Sample|0.9||100.5|200|9
p|A2|170|Calibrator|1||1|2|9
p|A3|170|Calibrator|1||1|2|9
p|A4|b|Sample|1.1||300|400|9
""")


def test_adat(read):
    cohort = read(ADAT, SHEET, "x.adat")
    assert_holds(cohort, {"seq.10.1": [100.5, 300], "seq.11.2": [200, 400]}, "ab")
    assert list(block(cohort).features.labels) == ["IL-6", "TNF"]
    assert list(cohort.samples["NormScale_20"]) == [0.9, 1.1]
    with refused("not a whole ADAT"):
        read(ADAT[: ADAT.index("\t\t\t\t\tTarget")], name="x.adat")


@pytest.mark.parametrize("sheet", [None, SHEET])
def test_a_table_exported_from_adat_repeats_its_calibrators_ids(read, sheet):
    rows = ["a,Sample,1.5", "170,Calibrator,9", "b,Sample,2", "170,Calibrator,9", "c,Sample,3"]
    table = "PlateId,SampleId,SampleType,seq.10.1\n" + "".join(f"p,{row}\n" for row in rows)
    assert_holds(read(table, sheet), {"seq.10.1": [1.5, 2, 3]}, "abc")
    with refused("several samples have the id 'a'"):
        read(table.replace("PlateId,", "").replace("p,", "").replace("b,", "a,"), sheet)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_olinks_wide_workbook_with_two_panels(tmp_path):
    rows = [
        ["study", "NPX Manager"],
        ["NPX data"],
        ["Panel", "I", "I", "II", "I", "II", "I", "II", "I"],
        [
            "Assay",
            "IL6",
            "Inc Ctrl 1",
            "IL6",
            *["Plate ID"] * 2,
            *["QC Warning"] * 2,
            "QC Deviation",
        ],
        ["Uniprot ID", "P1", None, "P1"],
        ["OlinkID", "OID1", None, "OID2"],
        [],
        ["a", 1.5, 9, 2, "p1", "p2", "Pass", "Pass", 0.1],
        ["b", 3, 9, "No Data", "p1", "p2", "Warning", "Pass", 0.1],
        [],
        ["LOD", 2, None, 1],
        ["Missing Data freq.", "50%", None, "0%"],
        ["Normalization", "Intensity", None, "Intensity"],
    ]
    cohort = sv.read(workbook(tmp_path / "npx.xlsx", NPX=rows))
    assert_holds(cohort, {"OID1": [1.5, 3], "OID2": [2, NAN]}, "ab")
    assert block(cohort).assay == "log"
    assert "1 value with a QC warning kept, in 'b'" in said(cohort)


CLINICAL = [
    ["id", "class", "age"],
    *([s, c, 50 + i] for i, (s, c) in enumerate(zip("abcd", "xyxy", strict=True))),
]
GENES = {f"g{j}": [j + 0.5, 2, 3, 4] for j in range(5)}
BY_COLUMNS = [["gene", *"abcd"], *([name, *values] for name, values in GENES.items())]


@pytest.mark.parametrize(
    "data", [BY_COLUMNS, [["sample", *GENES], *list(zip(*BY_COLUMNS, strict=True))[1:]]]
)
@pytest.mark.parametrize("order", [1, -1])
def test_one_worksheet_is_never_both_data_and_sheet(tmp_path, data, order):
    sheets = [("Patients", CLINICAL), ("Notes", [["Sent in May"]]), ("Values", data)][::order]
    path = workbook(tmp_path / "book.xlsx", **dict(sheets))
    for given in (path, f"{path}#Values"):
        for samples in (None, path, f"{path}#Patients"):
            cohort = sv.read(given, samples=samples, outcome="class")
            assert_holds(cohort, GENES)
            assert labels(cohort) == list("xyxy")
    with refused("'Patients'.* cannot be both"):
        sv.read(f"{path}#Patients", samples=f"{path}#Patients", outcome="class")
