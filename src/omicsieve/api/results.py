"""What every study's result can do."""

import json
from abc import ABC, abstractmethod
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import pandas as pd

from omicsieve.document.page import Figure, Page
from omicsieve.report.render import summary_html, write_report
from omicsieve.runtime.inputs import FileId
from omicsieve.runtime.result_folder import staging
from omicsieve.runtime.spreadsheet import write_csv
from omicsieve.runtime.stored import read_versioned, readable_json
from omicsieve.studies.summary import FORMAT_VERSION, Summary

MAX_BYTES = 256 << 20

# As a result's second base, `KeysOf[PlanSummary]` shows type checkers the keys of result.json.
if TYPE_CHECKING:
    _Summary = TypeVar("_Summary")
    KeysOf = Annotated[_Summary, "as attributes"]
else:
    KeysOf = defaultdict(lambda: object)


class Result(ABC):
    """The base class of all results.

    The keys of result.json are attributes. `tables` holds each CSV file as a DataFrame, under its
    name without the suffix.
    """

    _inputs: frozenset[FileId] = frozenset()  # files that `save` must not replace

    def __init__(self, summary: Summary, tables: dict[str, pd.DataFrame]) -> None:
        self.summary, self.tables = summary, tables

    # Hidden from type checkers, which see the keys through `KeysOf`.
    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name.startswith("_") or name in ("summary", "tables"):
                raise AttributeError(name)
            if name in self.tables and name not in type(self.summary).model_fields:
                return self.tables[name]
            return getattr(self.summary, name)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *type(self.summary).model_fields, *self.tables})

    def __repr__(self) -> str:
        return "\n".join([self.summary.verdict, *getattr(self.summary, "warnings", ())])

    def _repr_html_(self) -> str:
        return summary_html(self._page)

    @abstractmethod
    def page(self) -> Page:
        """The report."""

    @cached_property
    def _page(self) -> Page:
        return self.page()

    @property
    def figures(self) -> dict[str, Figure]:
        """The report's figures by name. Call one to draw it, on Matplotlib axes if given."""
        return self._page.figures

    def save(self, out: str | Path, overwrite: bool = False) -> None:
        """Write the folder that the command line writes.

        `overwrite` replaces an earlier result, but no file that you changed, added or analysed.
        """
        with staging(out, overwrite, inputs=self._inputs) as folder:
            self.write(folder)

    def write(self, folder: Path, jobs: int | None = None) -> None:
        """Fill a staging folder. A study with further files extends this."""
        text = readable_json(json.loads(self.summary.model_dump_json()))
        (folder / "result.json").write_text(text + "\n", encoding="utf-8")
        for stem, table in self.tables.items():
            write_csv(table, folder / f"{stem}.csv")
        write_report(self._page, folder, jobs)


def load_result(path: str | Path) -> SimpleNamespace:
    """Open a saved result.

    Args:
        path: A result.json, or the folder that has one.

    Returns:
        Its content, with keys as attributes.

    Examples:
        >>> sv.demo("quick").save("saved")
        >>> sv.load_result("saved").kind
        'discover'
    """
    path = Path(path) / "result.json" if Path(path).is_dir() else Path(path)

    def build(data: dict[str, Any]) -> SimpleNamespace:
        Summary.model_validate(data)
        return _namespace(data)  # type: ignore[no-any-return]

    return read_versioned(
        path, "result", version=FORMAT_VERSION, max_bytes=MAX_BYTES, parse=json.loads, build=build
    )


def _namespace(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    return SimpleNamespace(**{key: _namespace(value) for key, value in data.items()})
