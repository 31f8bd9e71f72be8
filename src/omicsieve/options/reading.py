"""The reading options, as the readers take them."""

from collections.abc import Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from omicsieve.errors import InputError, option
from omicsieve.options.groups import checked
from omicsieve.options.lists import as_list, split_condition, split_names
from omicsieve.options.shared import Reading


class ReadOptions(SimpleNamespace):
    """Has each option of `Reading` as an attribute. A format is given its own block's assay alone.

    Args:
        known_features: The ids of a model's inputs, which show a table's orientation.
        variables: The table is samples by variables: perhaps without ids, and each column of text
            is a categorical feature.
    """

    def __init__(
        self, known_features: frozenset[str] = frozenset(), variables: bool = False, **given: Any
    ) -> None:
        super().__init__(**checked(Reading, given))
        self.known_features, self.variables = known_features, variables
        self.known_samples: Sequence[Any] = ()  # columns of ids, from the sheet and other blocks
        if self.event is not None and self.outcome is None:
            raise InputError(
                f"{option('event')} needs {option('outcome')}, the column with the time to the "
                "event.",
                about="outcome",
            )

    @property
    def in_rows(self) -> bool | None:
        """Whether samples are in rows, if the user said."""
        return None if self.layout is None else bool(self.layout == "samples-in-rows")

    @property
    def missing_codes(self) -> list[str]:
        """Those that the user declares, in lower case."""
        texts = (str(code).strip().casefold() for code in self.missing or ())
        return [text for text in texts if not is_none(text)]

    @property
    def finds_missing_codes(self) -> bool:
        return len(self.missing_codes) == len(self.missing or ())

    def covariate_names(self, columns: Iterable[str] = ()) -> list[str]:
        return _names(self.covariates, columns)

    def measured_names(self, columns: Iterable[str] = ()) -> list[str]:
        return _names(self.measured, columns)

    def conditions(self, columns: Iterable[str]) -> list[tuple[str, str | list[Any]]]:
        """Each column of `where` with the values to keep: a list, or the text after the "="."""
        known = {column.casefold() for column in columns}
        return [
            next((way for way in ways if str(way[0]).casefold() in known), ways[0])
            for ways in self._possible_conditions()
        ]

    def _possible_conditions(self) -> list[list[tuple[str, Any]]]:
        if isinstance(self.where, Mapping):
            return [[(name, as_list(values))] for name, values in self.where.items()]
        return [split_condition(text) for text in as_list(() if self.where is None else self.where)]

    @property
    def roles(self) -> list[str]:
        """Every column that an option may name."""
        design = [name for name in (self.group, self.batch) if name and not is_none(name)]
        named = [self.outcome, self.event, *design, *(parts := self.covariate_names())]
        if isinstance(self.covariates, str):
            named += [", ".join(parts[i:j]) for j in range(len(parts) + 1) for i in range(j - 1)]
        named += [name for ways in self._possible_conditions() for name, _ in ways]
        return [name for name in named if name]


def _names(given: str | Iterable[object] | None, columns: Iterable[str]) -> list[str]:
    if isinstance(given, str):
        return split_names(given, columns)
    return [name for item in given or () if (name := str(item).strip())]


def is_none(name: str) -> bool:
    return name.strip().lower() == "none"
