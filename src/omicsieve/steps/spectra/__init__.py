"""From raw MALDI and SELDI spectra to a table of peaks."""

from omicsieve.steps.spectra import align, bins, signal

__all__ = ["align", "bins", "signal"]
