"""Finding subtypes."""

from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import pandas as pd

from omicsieve.api.command import with_options, workers_of
from omicsieve.api.model import SignatureModel
from omicsieve.api.read import Data, check_data, note_account, read
from omicsieve.api.results import Result
from omicsieve.data.cohort import Cohort
from omicsieve.document.page import Page
from omicsieve.options.commands import Subtypes
from omicsieve.options.groups import only
from omicsieve.options.shared import Reading
from omicsieve.report.subtypes.methods import methods_markdown
from omicsieve.report.subtypes.page import subtypes_page
from omicsieve.studies.subtypes import study

if TYPE_CHECKING:
    from omicsieve.studies.subtypes.study import SubtypesSummary as _Keys
else:
    _Keys = object


class SubtypesResult(Result, _Keys):
    """The result of `subtypes`, with keys such as `clusters` and `p_value`.

    Attributes:
        subtypes: Each sample's subtype and confidence.
        markers: Each subtype's features, or None where there are no subtypes.
        model: The panel that assigns new samples, or None where there are no subtypes.
    """

    subtypes: pd.DataFrame
    markers: pd.DataFrame | None
    model: SignatureModel | None

    def __init__(self, found: study.Subtypes) -> None:
        self.markers = None if found.markers is None else found.markers.reset_index(drop=True)
        tables = {} if self.markers is None else {"markers": self.markers}
        super().__init__(found.summary, {"subtypes": found.assignments, **tables})
        self._found = found
        self.model = None if found.model is None else SignatureModel(found.model)

    @property
    def methods(self) -> str:
        """The text of methods.md."""
        return methods_markdown(self._found)

    def page(self) -> Page:
        return subtypes_page(self._found)

    def write(self, folder: Path, jobs: int | None = None) -> None:
        super().write(folder, jobs)
        (folder / "methods.md").write_text(self.methods, "utf-8")
        if self.model is not None:
            self.model.save(folder / "model.json")


@with_options
def subtypes(cohort: Data, **options: Unpack[Subtypes]) -> SubtypesResult:
    """Test whether the samples are one population or several, and describe any subtypes.

    An outcome is optional, and has no part in forming the groups.

    Args:
        cohort: A Cohort, or the data to read with the options of `read`.

    Returns:
        The number of `clusters` (1 for none), its `p_value`, each sample's entry in `subtypes`,
        and a `model` that assigns new samples.

    Examples:
        >>> result = sv.subtypes(sv.demo_cohort(), clusters=2)
        >>> list(result.subtypes)
        ['sample', 'subtype', 'confidence']
    """
    if isinstance(cohort, Cohort):
        check_data(cohort, options)
    else:  # A bare table will do, since no outcome is needed.
        tables = cohort if isinstance(cohort, list | tuple) else [cohort]
        note_account(cohort := read(*tables, **only(Reading, options)))
    return SubtypesResult(
        study.subtypes(cohort, options["clusters"], options["seed"], workers_of(options))
    )
