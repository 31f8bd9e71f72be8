"""Preprocessing 400 MALDI spectra beside MALDIquant (Debian's r-cran-maldiquant).

The spectra are the package's own 16, each 25 times. Both sides start from spectra in memory and
end with the table of peaks, and no copy shares work with another.
"""

import tempfile
from pathlib import Path

import numpy as np

import omicsieve as sv
from benchmarks.harness import cpu_seconds, print_table, run_r
from omicsieve.data.spectra import SpectraBlock, Spectrum
from omicsieve.protocol.prepare import Preprocessor
from omicsieve.steps.base import STEPS

COPIES, TOLERANCE = 25, 0.002
CHAIN = [
    *("mz_range", "stabilise", "smooth", "baseline", "ion_current", "detect_peaks", "align"),
    {"method": "bin_peaks", "frequency": 0.25},
]
MALDIQUANT = """
suppressMessages(library(MALDIquant))
data(fiedler2009subset)
writeBin(mass(fiedler2009subset[[1]]), "{folder}/mz")
writeBin(as.double(sapply(fiedler2009subset, intensity)), "{folder}/intensity")
spectra <- rep(unname(fiedler2009subset), {copies})
used <- system.time({{
  spectra <- transformIntensity(spectra, method = "sqrt")
  spectra <- smoothIntensity(spectra, method = "SavitzkyGolay", halfWindowSize = 10)
  spectra <- removeBaseline(spectra, method = "SNIP", iterations = 100)
  spectra <- calibrateIntensity(spectra, method = "TIC")
  spectra <- alignSpectra(spectra, halfWindowSize = 20, SNR = 2, tolerance = {tolerance},
                          warpingMethod = "lowess")
  peaks <- detectPeaks(spectra, method = "MAD", halfWindowSize = 20, SNR = 2)
  peaks <- filterPeaks(binPeaks(peaks, tolerance = {tolerance}), minFrequency = 0.25)
  table <- intensityMatrix(peaks, spectra)
}})
cat(used[["user.self"]] + used[["sys.self"]], colnames(table))
"""


def peak_places(mz, intensities):
    spectra = [Spectrum.of(f"s{i}", mz, row) for i, row in enumerate(intensities)]
    cohort = sv.Cohort(SpectraBlock.of(spectra), np.arange(len(spectra)) % 2)
    return (
        Preprocessor(cohort, 0).prepare("data", tuple(map(STEPS.create, CHAIN))).steps[-1].centres
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        theirs, *places = run_r(
            MALDIQUANT.format(folder=folder, copies=COPIES, tolerance=TOLERANCE)
        )
        mz = np.fromfile(Path(folder) / "mz")
        intensities = np.tile(np.fromfile(Path(folder) / "intensity"), COPIES).reshape(-1, len(mz))
    found = peak_places(mz, intensities)
    ours = cpu_seconds(lambda: peak_places(mz, intensities), repeats=3, warm_up=False)
    matched = np.abs(found[:, None] / places - 1).min(axis=0) < TOLERANCE
    row = {
        "Spectra": f"{len(intensities)} x {len(mz):,} points",
        "omicsieve, CPU s": ours,
        "MALDIquant, CPU s": theirs,
        "Ratio": ours / theirs,
        "Peaks, ours and theirs": f"{len(found)}, {len(places)}",
        "MALDIquant's peaks found": f"{matched.mean():.1%}",
    }
    print_table([row])


if __name__ == "__main__":
    main()
