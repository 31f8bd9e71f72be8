"""Everything that a form holds."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, StringConstraints, model_validator

from omicsieve.app.form_options import OFFERED, QUESTIONS, FormName, form_of

_LONGEST_TEXT = 2000
Text = Annotated[str, StringConstraints(max_length=_LONGEST_TEXT, pattern=r"^[^\x00]*$")]
UploadId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{12}$")]
_FILE_FIELDS = ["data", "model", *(name for name, one in OFFERED.items() if one.widget == "file")]
FileField = Annotated[str, StringConstraints(pattern=f"^(protocol|{'|'.join(_FILE_FIELDS)})$")]

_LIST_WIDGETS = ("columns", "methods")
_KEYED = {"files": True, "where": True, "assay": False, "worksheet": False}  # True: a list each


class Choices(BaseModel):
    """The fields with a shape of their own, and by its keyword any other option on offer.

    An empty text leaves the option to the command line's default.
    """

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, bool | Text | list[Text]]

    format_version: Literal[2] = 2
    study: str = "discover"
    files: dict[FileField, list[UploadId]] = {}
    assay: dict[UploadId, Text] = {}
    worksheet: dict[UploadId, Text] = {}
    where: dict[Text, list[Text]] = {}
    protocol: Literal["quick", "standard", "thorough"] = "standard"  # unless there is a file
    notice: Text = ""  # what became of the files that were added last

    @model_validator(mode="before")
    @classmethod
    def _from_version_1(cls, fields: Any) -> Any:
        """There an unticked "Panel only" left the default. Now False is a choice of its own."""
        if isinstance(fields, dict) and fields.get("format_version") == 1:
            return fields | {"format_version": 2, "panel_only": fields.get("panel_only") or ""}
        return fields

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if self.study not in QUESTIONS:
            raise ValueError(f"there is no study {self.study!r}")
        for name in self.__pydantic_extra__:
            if name not in OFFERED or name in _FILE_FIELDS:
                raise ValueError(f"there is no field {name!r}")
        return self

    def __getitem__(self, name: str) -> Any:
        """What a field holds, or would hold untouched."""
        option = OFFERED[name]
        if option.widget in _LIST_WIDGETS:
            return getattr(self, name, None) or []
        return getattr(self, name, option.default if option.widget == "flag" else "")

    @classmethod
    def from_controls(cls, controls: Iterable[tuple[str, str]]) -> Self:
        """From a form's names and values, where `assay.ID` is an entry of `assay`."""
        fields: dict[str, Any] = {name: {} for name in _KEYED}
        for control, value in controls:
            name, _, key = control.partition(".")
            widget = OFFERED[name].widget if name in OFFERED else None
            if name == "filter":
                if value:
                    fields["where"].setdefault(value, [])
            elif widget in _LIST_WIDGETS:
                fields.setdefault(name, []).append(value)
            elif widget == "flag":
                fields[name] = {"true": True, "false": False}.get(value, "")
            elif _KEYED.get(name):
                fields[name].setdefault(key, []).append(value)
            elif name in _KEYED:
                fields[name][key] = value
            else:
                fields[name] = value
        return cls.model_validate(fields)

    @property
    def form(self) -> FormName:
        return form_of(self.study)

    @property
    def upload_ids(self) -> list[str]:
        return [upload for uploads in self.files.values() for upload in uploads]

    @property
    def filled(self) -> set[str]:
        """The fields that hold anything."""
        fields = dict(self) | {"assay": any(self.assay.values())} | self.files
        flags = {name for name in fields if name in OFFERED and OFFERED[name].widget == "flag"}
        return {name for name, value in fields.items() if value and name not in flags} | {
            name for name in flags if fields[name] not in ("", OFFERED[name].default)
        }

    def changed(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)

    def with_files(self, field: FileField, uploads: list[str], notice: str = "") -> Self:
        return self.changed(files={**self.files, field: uploads}, notice=notice[:_LONGEST_TEXT])
