import pytest

import omicsieve as sv
from omicsieve.ontology import cache
from tests.ontology import toy
from tests.ontology.toy import row


def annotations(ontology):
    release, (genes, terms) = ontology.release, ontology.gene_terms.nonzero()
    return {(release.genes[g], release.terms[t]) for g, t in zip(genes, terms, strict=True)}


@pytest.mark.parametrize("zipped", [False, True])
def test_old_ids_move_to_the_current_term_and_negations_are_left_out(tmp_path, zipped):
    rows = [
        row("PLAIN", 3, qualifier=""),
        row("ALT", 40),
        row("REPLACED", 50),
        row("OBSOLETE", 60),
        row("UNKNOWN", 99),
        row("NEGATED", 4, qualifier="NOT"),
        row("NEGATED", 5, qualifier="NOT|enables"),
    ]
    ontology = sv.load_ontology(*toy.write(tmp_path, rows, zipped=zipped))
    assert annotations(ontology) == {("PLAIN", "GO:3"), ("ALT", "GO:4"), ("REPLACED", "GO:5")}
    release, note = ontology.account()
    assert "release 2024-05-06, annotations of 2024-06-07" in release
    assert all(part in note for part in ("2 moved", "2 to obsolete or unknown", "2 rows marked"))
    assert ontology.release.names[3] == "DNA binding"
    assert "part_of" not in ontology.release.terms


def test_files_saved_on_windows_read_the_same(tmp_path):
    paths = toy.write(tmp_path)
    clean = sv.load_ontology(*paths)
    for path in paths:
        path.write_text(path.read_text() + "\n", "utf-8-sig", newline="\r\n")
    saved = sv.load_ontology(*paths)
    assert (annotations(saved), saved.source) == (annotations(clean), clean.source)


@pytest.mark.parametrize(
    ("options", "genes"),
    [
        ({}, "ABC"),
        ({"go_drop_evidence": "iea"}, "AC"),
        ({"go_evidence": "experimental"}, "A"),
        ({"go_evidence": ["IEA", "TAS"]}, "BC"),
        ({"go_aspect": "process"}, "D"),
    ],
)
def test_aspect_and_evidence_choose_the_annotations(tmp_path, options, genes):
    rows = [row("A", 4), row("B", 4, "IEA"), row("C", 4, "TAS"), row("D", 9)]
    obo = toy.OBO + "\n[Term]\nid: GO:9\nname: repair\nnamespace: biological_process\nis_a: GO:8\n"
    ontology = sv.load_ontology(*toy.write(tmp_path, rows, obo=obo), **options)
    assert {gene for gene, _ in annotations(ontology)} == set(genes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"go_aspect": "shape"}, "Give function, process or component"),
        ({"go_aspect": "component"}, "No annotation to a cellular component is left"),
        ({"go_evidence": "IDEA"}, "no evidence code 'IDEA'. Did you mean"),
        ({"go": "human"}, "Give either a species as `go`, or both"),
        ({"go_annotations": None}, "Give either a species as `go`, or both"),
        ({"go_annotations": "absent.gaf"}, "absent.gaf"),
    ],
)
def test_a_wrong_option_is_named(tmp_path, options, message):
    obo, gaf = toy.write(tmp_path)
    with pytest.raises(sv.InputError, match=message):
        sv.load_ontology(obo, **{"go_annotations": gaf, **options})


def test_a_wrong_file_is_named(tmp_path):
    obo, gaf = toy.write(tmp_path, zipped=True)
    with pytest.raises(sv.InputError, match=r"go\.gaf\.gz has no Gene Ontology terms"):
        sv.load_ontology(gaf, obo)
    with pytest.raises(sv.InputError, match=r"Line 1 of .* is not a GAF row"):
        sv.load_ontology(obo, obo)
    gaf.write_bytes(gaf.read_bytes()[:-20])
    with pytest.raises(sv.InputError, match=r"go\.gaf\.gz is damaged or cut short"):
        sv.load_ontology(obo, gaf)
    with pytest.raises(sv.InputError, match="has no annotation to a term of"):
        sv.load_ontology(*toy.write(tmp_path, [row("A", 99)]))


def test_the_cache_follows_the_content_and_survives_damage(tmp_path, monkeypatch):
    parsed, parse = [], cache.parse_release
    monkeypatch.setattr(cache, "parse_release", lambda *paths: parsed.append(1) or parse(*paths))
    monkeypatch.setenv("OMICSIEVE_CACHE", str(tmp_path / "cache"))

    def load(term):
        ontology = sv.load_ontology(*toy.write(tmp_path, [row("Ä", term)]))
        assert annotations(ontology) == {("Ä", f"GO:{term}")}
        return len(parsed)

    assert [load(4), load(4), load(5), load(4)] == [1, 1, 2, 2]
    for stored in (tmp_path / "cache/go").iterdir():
        stored.write_bytes(stored.read_bytes()[:200])
    assert [load(4), load(4)] == [3, 3]
    monkeypatch.setenv("OMICSIEVE_CACHE", str(tmp_path / "go.obo" / "not a folder"))
    assert load(4) == 4


def test_genuine_files_three_years_apart(shared):
    folder = shared / "data/go"
    ontology = sv.load_ontology(
        folder / "go-basic-2021-12-15.obo.gz", folder / "goa_human-2019-01-14.gaf.gz"
    )
    assert len(ontology.release.terms) == 47_261 - 3_472
    assert ontology.release.versions == ["2021-12-15", "2019-01-14"]
    assert "1,187 rows marked NOT" in ontology.account()[1]
    assert ("TP53", "GO:0003677") in annotations(ontology)


def test_no_data_and_root_terms_are_no_annotation(tmp_path):
    rows = [row("KNOWN", 4), row("KNOWN", 1, "ND"), row("NODATA", 1, "ND"), row("ROOT", 1, "IEA")]
    assert annotations(sv.load_ontology(*toy.write(tmp_path, rows))) == {("KNOWN", "GO:4")}
