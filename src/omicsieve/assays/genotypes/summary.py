"""What the steps did to a cohort's SNPs, and each SNP's association with the outcome."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from omicsieve.assays.base import FittedBlock
from omicsieve.data.features import Features, objects
from omicsieve.data.genotypes import as_calls, loci
from omicsieve.data.outcomes import Outcome
from omicsieve.data.training import Training
from omicsieve.errors import InputError, counted, listing, option
from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.stats.columns import orthonormal_basis
from omicsieve.stats.feature_tests import FeatureTest
from omicsieve.stats.genetics import inflation, trend_test_of_called
from omicsieve.steps.base import Step
from omicsieve.steps.genotypes.ancestry import LEAST_SNPS
from omicsieve.steps.genotypes.calls import SnpQuality
from omicsieve.steps.genotypes.tags import TagSnps

LEAST_SAMPLE_CALL_RATE = 0.9
MOST_INFLATION = 1.1


@dataclass(frozen=True)
class BlockGenotypes:
    notes: list[str]
    warnings: list[str]
    inflation: float
    adjusted_inflation: float | None  # None without covariates
    # Columns: snp, chromosome, position, log10_p (negated), log10_p_adjusted, tag, tag_r2, marker
    snps: pd.DataFrame
    markers: pd.DataFrame  # with the SNPs that each stands for
    frequencies: pd.DataFrame  # of each marker's counted allele, by band of the outcome


def summarise_genotypes(block: FittedBlock) -> BlockGenotypes:
    chain, covariates, part = block.chain, block.covariates, block.prepare(())
    cohort, rows = block.cohort.take(part.rows), np.arange(len(part.rows))
    calls = as_calls(part.values)
    warnings = _sparse_samples(calls, cohort.sample_ids)
    training = Training(calls, rows, part.features, cohort.outcome, cohort.units)
    training, notes = _filtered(training, chain)
    features = training.features
    tags, r2 = np.arange(len(features)), np.ones(len(features))
    if tagging := next((step for step in chain if isinstance(step, TagSnps)), None):
        tags, r2 = tagging.tags(training.storage, rows, features)
        notes.append(
            f"{counted(len(np.unique(tags)), 'tag SNP')} stand for all of these, each at an r² of "
            f"{tagging.r2:g} or more within {tagging.window} SNPs."
        )
    plain = _test(training.storage, cohort.outcome, None)
    adjusted = plain
    if covariates is not None:
        adjusted = _test(training.storage, cohort.outcome, covariates[part.rows])
    before, after = (inflation(test.statistic, test.df) for test in (plain, adjusted))
    notes.append(_ancestry_note(block.n_derived))
    change = "" if covariates is None else f" before adjusting, and {after:.2f} after"
    notes.append(f"The genomic inflation factor is {before:.2f}{change}.")
    # The median of few statistics is unsteady: its standard error is about 2.3 / sqrt(count).
    if after > MOST_INFLATION + 5 / np.sqrt(len(np.unique(tags))):
        warnings.append(
            f"The SNPs' statistics are inflated by a factor of {after:.2f}, so ancestry, kinship "
            f"or batch may pass for a signal. Adjust for it, as with {option('covariates')} or "
            f"{option('group')}."
        )
    columns = features.positions(np.array(block.markers, object))
    columns = columns[columns >= 0]
    chromosomes, positions, chromosome_names = loci(features)
    snps = pd.DataFrame(
        {
            "snp": features.ids,
            "chromosome": np.array(chromosome_names, object)[chromosomes],
            "position": positions,
            "log10_p": _surprise(plain),
            "log10_p_adjusted": _surprise(adjusted),
            "tag": features.ids[tags],
            "tag_r2": r2.round(4),
            "marker": pd.Index(features.ids).isin(block.markers),
        }
    )
    return BlockGenotypes(
        notes=notes,
        warnings=warnings,
        inflation=before,
        adjusted_inflation=None if covariates is None else after,
        snps=snps.iloc[np.lexsort((positions, chromosomes))],
        markers=_marker_table(snps, features, columns),
        frequencies=_frequencies(training, columns),
    )


def _filtered(training: Training, chain: tuple[Step, ...]) -> tuple[Training, list[str]]:
    """The SNPs that pass the chain's quality filters, gaps and all."""
    quality = next((step for step in chain if isinstance(step, SnpQuality)), None)
    if quality is None:
        return training, [f"{counted(training.n_features, 'SNP')}, with no quality filter."]
    failures = quality.failures(training).items()
    reasons = ", ".join(f"{failed.sum():,} on {reason}" for reason, failed in failures)
    fitted = quality.fit(training)
    calls, features = fitted.apply(training.storage, None), fitted.features(training.features)
    if len(features) == 0:
        raise InputError(
            f"No SNP passes the filters; failures: {reasons}. Leave out samples with many missing "
            'calls, or lower the limits of the step "snp_quality" in a protocol.'
        )
    note = f"{len(features):,} of {counted(training.n_features, 'SNP')} pass; failures: {reasons}."
    return Training(calls, training.rows, features, training.outcome, training.units), [note]


def _sparse_samples(calls: Array, samples: Array) -> list[str]:
    rates = np.array([np.count_nonzero(row >= 0) for row in calls]) / calls.shape[1]
    names = samples[rates < LEAST_SAMPLE_CALL_RATE]
    if len(names) == 0:
        return []
    return [
        f"Under {LEAST_SAMPLE_CALL_RATE:.0%} of the SNPs are called in "
        f"{counted(len(names), 'sample')}: {listing(names, 30)}. Consider leaving them out."
    ]


def _test(calls: Array, outcome: Outcome, covariates: Floats | None) -> FeatureTest:
    nuisance = np.empty((0, len(calls))) if covariates is None else orthonormal_basis(covariates)
    return trend_test_of_called(calls, orthonormal_basis(outcome.residuals(covariates)), nuisance)


def _surprise(test: FeatureTest) -> Floats:
    return np.asarray(np.abs(np.log10(np.maximum(test.p_values(), 1e-300))).round(4))


def _ancestry_note(components: int) -> str:
    if components:
        return (
            f"Ancestry is in the model as {counted(components, 'principal component')}, learnt "
            "anew in every training set. The markers are judged by what they add."
        )
    return (
        "The model has no ancestry components. By default it has those that stand clear of the "
        f"noise, given at least {LEAST_SNPS} common, unlinked SNPs and no {option('panel_only')}."
    )


def _marker_table(snps: pd.DataFrame, features: Features, columns: Ints) -> pd.DataFrame:
    own, details = snps.iloc[columns], features.take(columns)
    others = snps[snps["tag"].isin(own["snp"]) & (snps["tag"] != snps["snp"])]
    others = others.sort_values("tag_r2", ascending=False, kind="stable")
    texts = {
        tag: "; ".join(f"{row.snp} (r² = {row.tag_r2:.2f})" for row in rows.itertuples())
        for tag, rows in others.groupby("tag")
    }
    table = {"SNP": details.ids}
    if "position" in details.details:
        names = "chromosome", "position", "counted_allele", "other_allele"
        parts = zip(*map(details.detail, names), strict=True)
        table["Place, alleles"] = objects(f"{c}:{at} {a}/{b}" for c, at, a, b in parts)
    # A line may break at a hyphen, but not at a minus sign.
    table["p"] = objects(f"{10**-log:.2g}".replace("-", "−") for log in own["log10_p_adjusted"])
    table["Stands for"] = objects(texts.get(marker, "itself only") for marker in details.ids)
    return pd.DataFrame(table)


def _frequencies(training: Training, columns: Ints) -> pd.DataFrame:
    calls, snps = training.storage[:, columns], training.features.take(columns)
    pairs = zip(snps.ids, snps.detail("counted_allele"), strict=True)
    labels = [snp if allele is None else f"{snp} {allele}" for snp, allele in pairs]
    shares = pd.DataFrame(np.where(calls < 0, np.nan, calls / 2), columns=labels)
    table = shares.groupby(training.outcome.bands, observed=True).mean().T
    return table.rename(columns=str).reset_index(names="SNP", allow_duplicates=True)
