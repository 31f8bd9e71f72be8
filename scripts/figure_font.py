"""Makes the small copy of DejaVu Sans that report figures are set in.

Usage: python scripts/figure_font.py. The font and its licence are taken from Matplotlib.
"""

import shutil
from pathlib import Path

import matplotlib
from fontTools import subset

from omicsieve.report.drawing import SMALL_FONT

SOURCE = Path(matplotlib.get_data_path(), "fonts", "ttf")
CHARACTERS = [*range(0x20, 0x100), *range(0x391, 0x3CA), *map(ord, "−–—…≤≥→")]

if __name__ == "__main__":
    options = subset.Options(hinting=False, legacy_kern=True, name_IDs=["*"])
    options.drop_tables += ["GDEF", "GPOS", "GSUB", "MATH", "FFTM"]
    font, cutter = subset.load_font(SOURCE / "DejaVuSans.ttf", options), subset.Subsetter(options)
    cutter.populate(unicodes=CHARACTERS)
    cutter.subset(font)
    subset.save_font(font, SMALL_FONT, options)
    shutil.copyfile(SOURCE / "LICENSE_DEJAVU", SMALL_FONT.with_name("LICENSE.txt"))
