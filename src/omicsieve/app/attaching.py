"""Puts files that have arrived into a form's fields, and says what became of each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from omicsieve.app.arguments import present_files
from omicsieve.app.choices import Choices, FileField
from omicsieve.app.file_roles import BY_SUFFIX, SHEET_NAME, Role
from omicsieve.app.form_options import OFFERED, STUDIES, FormName, options_of
from omicsieve.app.uploads import Incoming, Upload, Uploads
from omicsieve.app.workspace import Workspace
from omicsieve.errors import InputError, listing
from omicsieve.options.commands import MODEL
from omicsieve.options.kinds import Files

_TABLES: tuple[Role, ...] = ("samples", "spare sheet", "annotation")


def attach_files(
    space: Workspace,
    form: FormName,
    tab: str | None,
    field: FileField,
    files: Sequence[Incoming],
    as_set: bool,
) -> None:
    """Files are sorted by their content if they are given as data, or bring the data along."""
    may_sort = field == "data" or (field == "samples" and len(files) > 1)
    roles = space.surveyor.roles([file.path for file in files]) if may_sort else []
    brings_data = "data" in roles or "one sample" in roles
    early = _early_sheet(space, space.forms.get(form, tab)) if brings_data else None
    with space.lock:
        choices = space.forms.get(form, tab)
        if early and "samples" not in roles and choices.files.get("data") == [early.id]:
            choices = choices.with_files("data", []).with_files("samples", [early.id])
            moved = [_went_to("samples", [early.title])]
        else:
            moved = []
        if field == "data" or brings_data:
            choices = _sort_into_fields(choices, space.uploads, files, roles, as_set, moved)
        else:
            choices = _put_in_field(choices, space.uploads, field, files)
        space.save_form(choices, tab)


def _early_sheet(space: Workspace, choices: Choices) -> Upload | None:
    """A sample sheet that came first, and so was taken as the data."""
    held = present_files(choices, space.uploads)
    if held.get("samples") or len(tables := held.get("data", [])) != 1 or tables[0].is_set:
        return None
    return tables[0] if space.surveyor.roles([space.root / tables[0].path]) == ["samples"] else None


def _went_to(field: str, names: Iterable[str]) -> str:
    return f"{listing(names)} went to “{(OFFERED.get(field) or MODEL).label}”."


def _put_in_field(
    choices: Choices, uploads: Uploads, field: FileField, files: Sequence[Incoming]
) -> Choices:
    """Sheets and annotations add up to one for each table. Any other file replaces the last."""
    takes_several = isinstance(OFFERED.get(field), Files)
    if len(files) > 1 and not takes_several:
        raise InputError("Give one file here.")
    earlier = present_files(choices, uploads).get(field, [])
    new = [uploads.store(file) for file in files]
    if takes_several and len(earlier) + len(new) <= len(choices.files.get("data", [])):
        return choices.with_files(field, [*(upload.id for upload in earlier), *new])
    replaced = listing(upload.title for upload in earlier)
    notice = f"{listing(file.label for file in files)} took the place of {replaced}."
    return choices.with_files(field, new, notice if earlier else "")


def _sort_into_fields(
    choices: Choices,
    uploads: Uploads,
    files: Sequence[Incoming],
    roles: Sequence[Role],
    as_set: bool,
    said: list[str],
) -> Choices:
    by_role: defaultdict[Role, list[Incoming]] = defaultdict(list)
    for file, role in zip(files, roles, strict=True):
        by_role[role].append(file)
    blocks = choices.files.get("data", [])
    if not (blocks or by_role["data"] or by_role["one sample"]):
        _take_largest_as_data(by_role)
    tables, each = by_role.pop("data", []), by_role.pop("one sample", [])
    if as_set:
        tables, each = [], [*tables, *each, *by_role.pop("unknown", [])]
    elif len(each) == 1:
        tables, each = [*tables, *each], []
    blocks = uploads.store_tables(tables, blocks) + ([uploads.store_set(each)] if each else [])
    if not (by_role["samples"] or choices.files.get("samples")):
        by_role["samples"] = by_role.pop("spare sheet", [])

    fields = {*options_of(*STUDIES[choices.form]), *["model"] * (choices.form == "apply")}
    unused = list[Incoming]()
    for role, found in by_role.items():
        held = choices.files.get(role, [])
        taken = _fitting(role, found, len(held), len(blocks)) if role in fields else []
        unused += [file for file in found if file not in taken]
        if taken:
            choices = choices.with_files(role, [*held, *map(uploads.store, taken)])
            said.append(_went_to(role, (file.label for file in taken)))
    if len(files) == 1 and unused:  # The user meant this one as data.
        blocks, unused = uploads.store_tables(unused, blocks), []
    if unused:
        said.append(
            f"Not used: {listing(file.label for file in unused)}. To use one, add it alone to "
            "its field."
        )
    return choices.with_files("data", blocks, " ".join(said))


def _take_largest_as_data(by_role: defaultdict[Role, list[Incoming]]) -> None:
    """A few markers beside their outcome look like a sample sheet."""
    found = [
        (role, file)
        for role in _TABLES
        for file in by_role[role]
        if PurePath(file.label.lower()).suffix not in BY_SUFFIX
    ]
    if found:
        role, file = max(found, key=lambda pair: pair[1].path.stat().st_size)
        by_role[role].remove(file)
        by_role["data"].append(file)


def _fitting(field: str, files: list[Incoming], held: int, tables: int) -> list[Incoming]:
    """All of them if each table then has its own; else the likeliest, if the field is empty."""
    if isinstance(OFFERED.get(field), Files) and held + len(files) == tables:
        return files
    ranked = sorted(files, key=lambda file: not SHEET_NAME.search(file.label))
    return [] if held else ranked[:1]
