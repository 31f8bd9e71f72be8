"""discover and predict, from files of genotypes."""

import io

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from omicsieve.assays.genotypes.section import genotypes_section
from omicsieve.assays.genotypes.summary import summarise_genotypes
from omicsieve.data.spectra import SpectraBlock, Spectrum
from omicsieve.document.page import Page
from omicsieve.errors import InputError
from omicsieve.protocol.matching import all_branches
from omicsieve.report.render import write_report
from omicsieve.steps.genotypes.ancestry import AncestryAxes
from tests import support
from tests.cases.genotypes import genotype_block, genotype_cohort, simulate_calls
from tests.support import viewed


@pytest.fixture(scope="module")
def genotype_model():
    return sv.discover(genotype_cohort(effect=2.0), support.protocol(), jobs=1).model


def test_the_simulated_cohort_gives_the_leak_test_ancestry_to_guard(genotype_model):
    steps = (step for branch in all_branches(genotype_model.stored.model) for step in branch.steps)
    (axes,) = (step for step in steps if isinstance(step, AncestryAxes))
    assert len(axes.loadings) == 1


def write_vcf(path, calls, columns, alleles="G\tA", named=True):
    support.needs_reader(path)
    texts = np.array(["0/0", "0/1", "1/1", "./."])[np.where(calls < 0, 3, calls)]
    lines = ["##fileformat=VCFv4.2", "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tnew"]
    for j in columns:
        name = f"rs{j}" if named else "."
        lines.append(f"chr1\t{1000 * (j + 1)}\t{name}\t{alleles}\t.\t.\t.\tGT\t{texts[j]}")
    path.write_text("\n".join(lines) + "\n")
    return path


def test_one_new_genotype_is_predicted_however_its_file_is_written(genotype_model, tmp_path):
    calls, path, every = simulate_calls(effect=2.0)[0], tmp_path / "new.vcf", np.arange(400)
    expected = genotype_model.predict(sv.Cohort(genotype_block(calls)))["score"][7]
    own, swapped = calls[7], np.where(calls[7] < 0, -1, 2 - calls[7].clip(0))

    def score(*arguments, **settings):
        return genotype_model.predict(write_vcf(path, *arguments, **settings))["score"][0]

    assert score(own, every) == pytest.approx(expected)
    assert score(swapped, every[::-1], "A\tG") == pytest.approx(expected)
    assert score(own, every, named=False) == pytest.approx(expected)
    assert score(own, every[:330]) == pytest.approx(expected, abs=0.02)
    with pytest.raises(InputError, match=r"alleles .* differ"):
        score(own, every, "C\tT")
    with pytest.raises(InputError, match="`panel_only`"):
        score(own, every[:20])


def test_a_panel_only_model_needs_its_snps_alone(tmp_path):
    cohort = genotype_cohort(effect=2.0)
    model = sv.discover(cohort, support.protocol(), panel_only=True, jobs=1).model
    panel = [int(marker[2:]) for marker in model.signature]
    path = write_vcf(tmp_path / "new.vcf", cohort.blocks[0].storage[0], panel)
    assert model.predict(path)["score"][0] == pytest.approx(model.predict(cohort)["score"][0])


def test_ancestry_does_not_pass_for_a_signal_and_its_absence_is_flagged(tmp_path):
    calls, _, population = simulate_calls(n=200, p=1500, effect=0, divergence=0.3)
    is_case = np.random.default_rng(1).random(200) < 0.2 + 0.6 * population
    cohort = sv.Cohort(genotype_block(calls), pd.Series(is_case, name="case"))
    view = viewed(summarise_genotypes, cohort)
    block = view
    assert block.inflation > 1.8
    assert block.adjusted_inflation == pytest.approx(1, abs=0.15)
    assert not view.warnings
    unadjusted = viewed(summarise_genotypes, cohort, search={"covariate_steps": {"genotypes": []}})
    assert "inflated" in unadjusted.warnings[0]
    write_report(Page("SNPs", "", [genotypes_section(view, "")]), tmp_path, jobs=1)
    assert len(pd.read_csv(tmp_path / "figures/manhattan.csv")) == len(block.snps)


def test_steps_that_leave_no_feature_are_explained():
    calls, y, _ = simulate_calls()
    calls[:20] = -127
    with pytest.raises(InputError, match=r"No SNP passes.* 400 on call rate"):
        sv.discover(sv.Cohort(genotype_block(calls), y), "quick", jobs=1)
    flat = [Spectrum.of(f"s{i}", np.arange(1000, 1100), np.zeros(100)) for i in range(len(y))]
    with pytest.raises(InputError, match="no peak in common"):
        sv.discover(sv.Cohort(SpectraBlock.of(flat), y), "quick", jobs=1)


def test_missing_calls_never_reach_a_selector():
    with pytest.raises(InputError, match='"fill_calls"'):
        viewed(summarise_genotypes, genotype_cohort(), steps=["snp_quality"])


def test_a_marker_lists_the_snps_that_it_stands_for():
    markers = viewed(summarise_genotypes, genotype_cohort(effect=3.0), sizes=[4]).markers
    assert markers.set_index("SNP")["Stands for"]["rs0"] == "rs4 (r² = 1.00)"


def test_allele_frequencies_are_of_the_called_samples_in_each_class():
    calls, y, _ = simulate_calls(effect=3.0)
    table = viewed(summarise_genotypes, genotype_cohort(effect=3.0), sizes=[4]).frequencies
    cases = calls[np.asarray(y == "case"), 0]
    assert table.set_index("SNP")["case"]["rs0 A"] == pytest.approx(cases[cases >= 0].mean() / 2)


def test_ancestry_removes_the_inflation_of_chr10(shared):
    block = viewed(summarise_genotypes, sv.read(shared / "data/genotypes/chr10.bed"))
    assert block.inflation == pytest.approx(1.63, abs=0.02)
    assert 0.9 < block.adjusted_inflation < 1.1
    assert block.markers["SNP"][0] == "rs870041"


def test_the_trend_selector_ranks_as_plink(shared, cli):
    ranking = cli("rank", shared / "data/genotypes/chr10.bed", "--method", "trend").out
    scores = pd.read_csv(io.StringIO(ranking), index_col="feature")["score"]
    reference = pd.read_csv(shared / "reference/genotypes/trend_first200.csv", index_col=0)
    expected = reference["plink_chisq"].fillna(0)
    np.testing.assert_allclose(scores[expected.index], expected, rtol=1e-3, atol=1e-9)
