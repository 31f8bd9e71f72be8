from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import omicsieve as sv
from omicsieve.data.features import Features, objects
from omicsieve.ontology.genes import MeasuredGenes
from omicsieve.ontology.similarity import (
    chance_similarity,
    list_similarity,
    membership,
    set_similarity,
)
from tests.ontology import toy
from tests.ontology.toy import row


def between(ontology, *sets):
    numbers = {term: number for number, term in enumerate(ontology.release.terms)}
    rows = [np.array([numbers[term] for term in terms], np.int64) for terms in sets]
    return set_similarity(ontology, membership(rows, len(numbers)))


def measure(ontology, *ids):
    return MeasuredGenes.of(Features(objects(ids)), ontology)


def test_terms_and_sets_worked_by_hand(tmp_path):
    ontology = sv.load_ontology(*toy.write(tmp_path))
    # S-values of 4: 1, 0.8, 0.64, and the same of 5. Of 6: 1, 0.8 (3), 0.6 (4), 0.48 (2), 0.64 (1).
    four_five = 2 * (0.8 + 0.64) / (2 * 2.44)
    four_six = (1.6 + 1.28 + 1.28) / (2.44 + 3.52)
    matrix = between(ontology, ["GO:4"], ["GO:5"], ["GO:6"], ["GO:5", "GO:6"])
    assert matrix[0] == pytest.approx([1, four_five, four_six, (four_five + 2 * four_six) / 3])


@given(st.integers(0, 10**6))
def test_random_graphs_follow_the_definition(tmp_path_factory, seed):
    rng, obo, s_values = np.random.default_rng(seed), "", []
    for term in range(15):
        obo += f"[Term]\nid: GO:{term}\nname: t\nnamespace: molecular_function\n"
        s_values.append({term: 1.0})
        for parent in rng.permutation(term)[: rng.integers(1, 4)]:
            tag, weight = [("is_a:", 0.8), ("relationship: part_of", 0.6)][rng.integers(2)]
            obo += f"{tag} GO:{parent}\n"
            for above, value in s_values[parent].items():
                s_values[term][above] = max(s_values[term].get(above, 0), weight * value)

    def wang(a, b):
        return sum(a[t] + b[t] for t in a.keys() & b) / (sum(a.values()) + sum(b.values()))

    sets = [rng.permutation(15)[: rng.integers(1, 7)] for _ in range(2)]
    terms = np.array([[wang(s_values[a], s_values[b]) for b in sets[1]] for a in sets[0]])
    expected = np.r_[terms.max(axis=0), terms.max(axis=1)].mean()
    ontology = sv.load_ontology(*toy.write(tmp_path_factory.mktemp("go"), obo=obo))
    matrix = between(ontology, *([f"GO:{term}" for term in members] for members in sets))
    np.testing.assert_allclose(matrix, [[1, expected], [expected, 1]], atol=1e-12)


def test_a_term_counts_once_and_a_list_without_annotation_has_no_similarity(tmp_path):
    ontology = sv.load_ontology(*toy.write(tmp_path, [row("A", 4), row("B", 4), row("C", 5)]))
    lists = [np.array(columns, np.int64) for columns in ([0, 1, 2], [0, 2, 3], [3], [])]
    matrix = list_similarity(measure(ontology, "A", "B", "C", "unknown"), lists)
    np.testing.assert_allclose(matrix[0], [1, 1, np.nan, np.nan])


def test_the_chance_level_is_that_of_independent_random_lists(tmp_path):
    measured = measure(sv.load_ontology(*toy.write(tmp_path)), *(f"g{j}" for j in range(60)))
    rng = np.random.default_rng(0)
    lists = [rng.choice(60, size, replace=False) for size in (1, 4) * 1000]
    expected = np.nanmean(np.diag(list_similarity(measured, lists), 1))
    drawn = np.nanmean(chance_similarity(measured, (1, 4), rng)[:, 0, 1])
    assert drawn == pytest.approx(expected, abs=0.01)


def test_features_map_by_symbol_accession_or_synonym(tmp_path):
    rows = [
        row("TP53", 4, accession="P04637", synonyms="P53|SHARED|MYC"),
        row("MYC", 5, synonyms="SHARED"),
        row("PROCESS_ONLY", 8),
    ]
    expected = {
        "TP53": "TP53",
        "Tp53": "TP53",
        "P04637-2": "TP53",
        "P53": "TP53",
        "MYC": "MYC",
        "TP53 /// MYC": "MYC, TP53",
        "SHARED": "",
        "PROCESS_ONLY": "",
    }
    ontology = sv.load_ontology(*toy.write(tmp_path, rows))
    measured = measure(ontology, *expected)
    found = [measured.symbols(measured.genes(np.array([j]))) for j in range(len(expected))]
    assert found == list(expected.values())
    assert "6 of 8 features (75%)" in measured.account()[-1]
    with pytest.raises(sv.InputError, match=r"named like '1007_s_at'.* `annotation`"):
        measure(ontology, "1007_s_at")


@pytest.fixture(scope="module")
def human(shared):
    files = (shared / "data/go" / n for n in ("godb-2022-07-01.obo.gz", "orghs-2022-09-12.gaf.gz"))
    ontology = sv.load_ontology(*files, go_drop_evidence="IEA")
    # The reference counts the root term, which omicsieve does not, so it is put back.
    release = ontology.release
    genes, terms, codes = release.annotations.T
    root = terms == release.terms.index("GO:0003674")
    root &= np.array(release.evidence_codes)[codes] != "IEA"
    rooted = csr_array((root[root], (genes[root], terms[root])), ontology.gene_terms.shape)
    assert rooted.nnz > 0 == ontology.gene_terms.multiply(rooted).nnz
    return replace(ontology, gene_terms=ontology.gene_terms + rooted)


def test_terms_match_the_reference(shared, human):
    pairs = pd.read_csv(shared / "reference/go/term_pairs.csv")
    matrix = between(human, *([term] for term in [*pairs["term1"], *pairs["term2"]]))
    np.testing.assert_allclose(np.diag(matrix, len(pairs)), pairs["wang_paper"], rtol=0, atol=1e-9)


@pytest.mark.parametrize("file", ["set_pairs.csv", "large_set_pairs.csv"])
@pytest.mark.parametrize("naming", ["entrez", "symbol"])
def test_sets_match_the_reference(shared, human, file, naming):
    genes = pd.read_csv(shared / "reference/go/gene_sets.csv", dtype=str)
    pairs = pd.read_csv(shared / "reference/go" / file)
    lists = [np.flatnonzero(genes["set"] == name) for name in [*pairs["set1"], *pairs["set2"]]]
    matrix = list_similarity(measure(human, *genes[naming]), lists)
    np.testing.assert_allclose(
        np.diag(matrix, len(pairs)), pairs["paper_unique"], rtol=0, atol=1e-9
    )
