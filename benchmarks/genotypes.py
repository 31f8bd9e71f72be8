"""The quick protocol on 1,000 x 500,000 simulated SNPs, and tagging beside plink1.9.

`python -m benchmarks.genotypes tagging` (or `quick`) runs one part.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np

import omicsieve as sv
from benchmarks.harness import SHARED, cpu_seconds, print_table, run_process
from omicsieve.steps.genotypes.tags import TagSnps

SAMPLES, CHROMOSOMES, BLOCK, FOUNDERS = 1000, 20, 10, 8
RISK_SNPS = 5


def simulate(stem, snps):
    """Writes PLINK files of two populations, with 1% of the calls missing. In each block of ten
    SNPs, a sample has two of eight haplotypes. Returns the ids of the SNPs that raise the risk."""
    rng, per_chromosome = np.random.default_rng(0), snps // CHROMOSOMES
    population, blocks = np.arange(SAMPLES) % 2, per_chromosome // BLOCK
    liability = rng.standard_normal(SAMPLES) + 0.5 * population
    with stem.with_suffix(".bed").open("wb") as bed:
        bed.write(b"\x6c\x1b\x01")
        for chromosome in range(CHROMOSOMES):
            # A SNP is a bit for each haplotype, and often repeats its neighbour.
            alleles = rng.integers(1, 2**FOUNDERS - 1, (blocks, BLOCK, 1), np.uint8)
            alleles[:, 1::3] = alleles[:, :-1:3]
            haplotypes = rng.integers(0, FOUNDERS, (2, blocks, 1, SAMPLES), np.uint8)
            haplotypes *= (rng.random(haplotypes.shape) > 0.15) | (population == 0)
            calls = ((alleles >> haplotypes) & 1).sum(axis=0, dtype=np.uint8).reshape(-1, SAMPLES)
            if chromosome < RISK_SNPS:
                liability += 0.4 * (calls[BLOCK - 1] - 1.0) / calls[BLOCK - 1].std()
            codes = np.array([3, 2, 0], np.uint8)[calls]
            codes[rng.integers(0, 100, codes.shape, np.uint8) == 0] = 1
            bed.write(sum(codes[:, k::4] << 2 * k for k in range(4)).tobytes())
    with stem.with_suffix(".bim").open("w") as bim:
        for j in range(snps):
            chromosome, place = divmod(j, per_chromosome)
            bim.write(f"{chromosome + 1}\trs{j}\t0\t{5000 * (place + 1)}\tA\tG\n")
    status = 1 + (liability > np.median(liability))
    lines = (f"s{i} s{i} 0 0 0 {own}\n" for i, own in enumerate(status))
    stem.with_suffix(".fam").write_text("".join(lines))
    return [f"rs{chromosome * per_chromosome + BLOCK - 1}" for chromosome in range(RISK_SNPS)]


def quick(folder, snps=500_000):
    planted = simulate(folder / "large", snps)
    options = "--protocol", "quick", "--jobs", "1", "--out", folder / "out"
    used = run_process(
        sys.executable, "-m", "omicsieve", "discover", folder / "large.bed", *options
    )
    panel = json.loads((folder / "out/result.json").read_text())["signature"]
    row = {
        "Cohort": f"{SAMPLES:,} x {snps:,} SNPs",
        "CPU s": used.cpu,
        "Peak memory, GB": used.peak_bytes / 1e9,
        "Panel": len(panel),
        "Planted SNPs in it": f"{len(set(panel) & set(planted))} of {len(planted)}",
    }
    print_table([row])


def _tagging_row(title, stem, folder):
    def tag(block):
        return TagSnps(r2=0.8, window=50).tags(block.storage, block.row_numbers, block.features)[0]

    def read():
        return sv.read(stem.with_suffix(".bed")).blocks[0]

    options = "--allow-no-sex", "--threads", 1, "--memory", 1024, "--out", folder / "pruned"
    command = "plink1.9", "--bfile", stem, "--indep-pairwise", 50, 5, 0.8, *options
    block = read()
    tag(block)
    # In turns, so that a busy spell of the machine slows both.
    turns = [
        (run_process(*command).cpu, cpu_seconds(lambda: tag(read()), 1, False)) for _ in range(7)
    ]
    theirs, whole = map(statistics.median, zip(*turns, strict=True))
    kept = len(np.unique(tag(block))), len((folder / "pruned.prune.in").read_text().split())
    return {
        "Cohort": f"{title}, {len(block):,} x {len(block.features):,}",
        "Tagging, CPU s": cpu_seconds(lambda: tag(block), repeats=3, warm_up=False),
        "Reading and tagging": whole,
        "plink1.9": theirs,
        "Ratio, with reading": whole / theirs,
        "SNPs kept, ours and theirs": "{:,} and {:,}".format(*kept),
    }


def tagging(folder):
    simulate(folder / "medium", 100_000)
    cohorts = {"chr10": SHARED / "data/genotypes/chr10", "simulated": folder / "medium"}
    present = {title: stem for title, stem in cohorts.items() if stem.parent.is_dir()}
    print_table([_tagging_row(title, stem, folder) for title, stem in present.items()])


def main():
    # A child's peak memory is at least its parent's, so the measured process goes first.
    for part in (quick, tagging):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder))


if __name__ == "__main__":
    main()
