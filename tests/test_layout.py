"""The source tree is as docs/architecture.md says."""

import re

from omicsieve.data.outcomes import OUTCOMES
from tests.support import ROOT

SOURCE = ROOT / "src/omicsieve"
TABLE = re.findall(r"^\| (`\w+/`.*?) \|", (ROOT / "docs/architecture.md").read_text("utf-8"), re.M)
FOLDERS = re.findall(r"`(\w+)/`", " ".join(TABLE))


def test_every_folder_is_listed():
    present = {path.name for path in SOURCE.iterdir() if path.is_dir()} - {"__pycache__"}
    assert set(FOLDERS) == present


def test_imports_point_down():
    upward = [
        (str(file.relative_to(SOURCE)), imported)
        for place, folder in enumerate(FOLDERS)
        for file in (SOURCE / folder).rglob("*.py")
        for imported in re.findall(r"(?:from|import) omicsieve\.(\w+)", file.read_text("utf-8"))
        if imported in FOLDERS[:place]
    ]
    assert upward == []


def test_few_places_ask_which_outcome_they_have():
    classes = {base.__name__ for kind in OUTCOMES.values() for base in kind.__mro__[:-3]}
    named = "|".join([*classes, "CLASSES", *(f'"{kind}"' for kind in OUTCOMES)])
    asks = re.compile(
        rf"(?:isinstance\(|issubclass\(|cast\(|\bcase |[=!]= |\bis |\bin )[^:]*?"
        rf"(?<!\w)(?:{named})(?!\w)"
        r"|outcome[._]kind (?:[=!]=|(?:not )?in [(\[{])|match .*outcome"
    )
    for check in ("isinstance(y, Survival)", 'kind == "binary"', "kind in CLASSES"):
        assert asks.search(check)
    found = [
        (str(file.relative_to(SOURCE)), line.strip())
        for file in SOURCE.rglob("*.py")
        if file.parent != SOURCE / "data/outcomes"
        for line in file.read_text("utf-8").splitlines()
        if asks.search(line)
    ]
    assert len(found) <= 5, found


def test_outcomes_do_not_import_the_rest_of_data():
    for file in (SOURCE / "data/outcomes").glob("*.py"):
        assert not re.search(r"omicsieve\.data\.(?!outcomes)", file.read_text("utf-8")), file
