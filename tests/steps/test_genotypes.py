import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from omicsieve.assays.base import assay_named
from omicsieve.errors import InputError
from omicsieve.protocol.prepare import Preprocessor
from omicsieve.protocol.spec import Rule
from omicsieve.stats.genetics import MISSING
from omicsieve.steps.base import STEPS
from tests.cases.genotypes import genotype_block, simulate_calls


def prepared(calls, steps, y=None, groups=None, **details):
    y = np.arange(len(calls)) % 2 if y is None else y
    cohort = sv.Cohort(genotype_block(calls, **details), y, groups)
    return Preprocessor(cohort, 0).prepare("data", tuple(map(STEPS.create, steps)))


def columns(*counts):
    return np.column_stack([np.repeat([0, 1, 2, MISSING], own) for own in counts])


def test_each_filter_drops_its_own_kind_of_snp():
    sound, structured, no_heterozygotes = (250, 500, 250, 0), (325, 350, 325, 0), (500, 0, 500, 0)
    sparse, rare, excess = (235, 470, 235, 60), (990, 10, 0, 0), (100, 800, 100, 0)
    calls = columns(
        *[sound] * 4, structured, no_heterozygotes, sparse, rare, excess, no_heterozygotes
    )
    chromosomes = [*["1"] * 9, "chrX"]
    kept = prepared(calls, ["snp_quality"], chromosomes=chromosomes).features.ids
    assert list(kept) == ["rs0", "rs1", "rs2", "rs3", "rs4", "rs9"]
    strict = {"method": "snp_quality", "spare_mild_shortage": False}
    assert "rs4" not in prepared(calls, [strict], chromosomes=chromosomes).features.ids


def test_inbred_lines_keep_their_snps():
    calls = 2 * np.random.default_rng(0).integers(0, 2, (200, 30))
    assert len(prepared(calls, ["snp_quality"]).features) == 30


def test_equilibrium_can_be_tested_in_controls_alone():
    calls = np.concatenate((columns((100, 200, 100, 0)), np.ones((400, 1))))
    y = np.repeat(["control", "case"], 400)
    assert len(prepared(calls, ["snp_quality"], y).features) == 0
    assert len(prepared(calls, ["snp_quality_in_controls"], y).features) == 1


def test_tags_follow_the_genome_and_not_the_file():
    calls = np.random.default_rng(0).integers(0, 3, (80, 6))
    calls[:, 3] = calls[:, 5] = calls[:, 0]
    places = {"chromosomes": list("111211"), "positions": [10, 30, 40, 11, 50, 20]}
    kept = prepared(calls, [{"method": "tag_snps", "window": 1}], **places).features.ids
    assert list(kept) == ["rs0", "rs1", "rs2", "rs3", "rs4"]


def test_the_default_steps_keep_one_byte_and_agree_with_a_plain_table():
    calls, y, _ = simulate_calls()
    chain = assay_named("genotypes").default_chain
    part = prepared(calls, chain)
    assert part.values.dtype == np.int8
    assert set(np.unique(part.values)) == {0, 1, 2}
    table = pd.DataFrame(np.where(calls < 0, np.nan, calls))
    plain = Preprocessor(sv.Cohort(table, y, assay="genotypes"), 0).prepare("data", chain)
    np.testing.assert_array_equal(plain.values, part.values)
    with pytest.raises(InputError, match="imputed dosages"):
        Preprocessor(sv.Cohort(table / 2, y, assay="genotypes"), 0).prepare("data", chain)


def test_ancestry_places_new_samples_even_with_a_third_of_the_calls_missing():
    calls, _, population = simulate_calls(n=160, p=1500, divergence=0.3)
    part, new = (
        prepared(calls[:100], Rule().derived("data", assay_named("genotypes"))),
        calls[100:].copy(),
    )
    assert list(part.features.ids) == ["ancestry 1"]
    whole = part.steps[1].apply(part.steps[0].apply(new.copy(), None), None)[:, 0]
    new[:, ::3] = MISSING
    gappy = part.steps[1].apply(part.steps[0].apply(new, None), None)[:, 0]
    assert abs(np.corrcoef(whole, population[100:])[0, 1]) > 0.97
    assert np.polyfit(whole, gappy, 1)[0] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("seed", range(4))
def test_a_uniform_cohort_has_no_ancestry_even_with_relatives(seed):
    calls, _, _ = simulate_calls(seed=seed, n=40 * (seed + 1), p=3000, divergence=0)
    calls[1, 300:] = calls[0, 300:]
    assert len(prepared(calls, Rule().derived("data", assay_named("genotypes"))).features) == 0


def test_few_snps_give_components_only_on_request():
    calls, _, _ = simulate_calls(p=60, divergence=1.5)
    assert len(prepared(calls, ["ancestry"]).features) == 0
    scores = prepared(calls.clip(0), [{"method": "ancestry", "components": 2}]).values
    means = calls.clip(0).mean(axis=0)
    axes = np.linalg.svd((calls.clip(0) - means) / np.sqrt(means * (1 - means / 2) + 1e-12))[0]
    np.testing.assert_allclose(np.abs(scores), np.abs(axes[:, :2]) * np.sqrt(80), atol=0.01)


def test_every_snp_of_chr10_has_a_tag(shared):
    block = sv.read(shared / "data/genotypes/chr10.bed").blocks[0]
    tags, _ = STEPS.create("tag_snps").tags(block.storage, np.arange(1000), block.features)
    dropped = np.flatnonzero(tags != np.arange(len(tags)))
    own, theirs = (pd.DataFrame(block.numbers(c), dtype=float) for c in (dropped, tags[dropped]))
    assert (own.corrwith(theirs) ** 2).min() >= 0.8 - 1e-9
    assert (tags[tags] == tags).all()
    plink = (shared / "reference/genotypes/indep_pairwise_50_5_0.8.prune.in").read_text().split()
    assert len(set(tags)) == pytest.approx(len(plink), rel=0.05)
