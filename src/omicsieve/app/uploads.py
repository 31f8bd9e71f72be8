"""Stores the user's files under generated names. Their own names are only ever labels."""

import re
import secrets
import shutil
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from omicsieve.errors import InputError, counted
from omicsieve.readers.bytes.original_names import label_file, label_of
from omicsieve.readers.bytes.text import COMPRESSED_SUFFIXES
from omicsieve.readers.cells.workbook import WORKBOOK_SUFFIXES

MAX_FILE_BYTES = 16 << 30
MAX_FILES = 20_000  # of one block

_SPARE_BYTES = 256 << 20
_LONGEST_LABEL = 255
_PLINK = (".bed", ".bim", ".fam")
_SPECTRA = (".mzml", ".mzxml")
# Readers go by the label. The suffix on disk serves libraries, companion files and people.
_SUFFIXES = (
    *WORKBOOK_SUFFIXES,
    *_PLINK,
    *_SPECTRA,
    *(".csv", ".tsv", ".txt", ".json", ".parquet", ".h5ad", ".vcf", ".bcf", ".pgen", ".ped"),
    ".toml",
)
_SET = "files"


@dataclass(frozen=True)
class Incoming:
    """A file that has arrived, and belongs to no field yet."""

    path: Path
    label: str
    folders: tuple[str, ...] = ()  # on the user's side, if a folder was given

    @property
    def suffix(self) -> str:
        return _suffix(self.label)


def _suffix(label: str) -> str:
    """From the fixed lists, or none."""
    known = (kind + packed for kind in _SUFFIXES for packed in ("", *COMPRESSED_SUFFIXES))
    return next((suffix for suffix in known if label.lower().endswith(suffix)), "")


@dataclass(frozen=True)
class Upload:
    """What one argument names: a file, a PLINK trio, or a folder with a file for each sample."""

    id: str
    path: str  # from the workspace, with forward slashes
    labels: dict[str, str]  # by path, in order of label
    size: int

    @property
    def is_set(self) -> bool:
        return self.path.endswith(_SET)

    @property
    def title(self) -> str:
        names = list(self.labels.values())
        if self.is_set and len(names) > 2:
            return f"{counted(len(names), 'file')}: {names[0]} to {names[-1]}"
        return ", ".join(names)

    @property
    def stem(self) -> str:
        return _SET if self.is_set else _stem(self.labels[self.path])


def _stem(label: str) -> str:
    suffixes = 2 if label.lower().endswith(COMPRESSED_SUFFIXES) else 1
    return label.rsplit(".", suffixes)[0]


def _told_apart(files: Sequence[Incoming]) -> list[Incoming]:
    """Files of one name get their folders in front: S1/quant.sf becomes S1.quant.sf."""
    folders = defaultdict(list)
    for file in files:
        folders[file.label].append(set(file.folders))
    shared = {label: set.intersection(*each) for label, each in folders.items()}
    own = ([name for name in file.folders if name not in shared[file.label]] for file in files)
    return [
        replace(file, label=".".join([*names, file.label])[-_LONGEST_LABEL:])
        for file, names in zip(files, own, strict=True)
    ]


class Uploads:
    def __init__(self, root: Path) -> None:
        self._root, self._folder = root, root / "uploads"
        self._arrivals = self._folder / "incoming"
        self._incoming: dict[str, Incoming] = {}
        shutil.rmtree(self._arrivals, ignore_errors=True)
        self._arrivals.mkdir(parents=True)

    def expect(self, name: str, size: int) -> Incoming:
        """A place for a file of that size, if there is room."""
        *folders, last = re.split(r"[/\\]", "".join(filter(str.isprintable, name)))
        label = last.strip()[-_LONGEST_LABEL:] or "unnamed"
        if size > MAX_FILE_BYTES:
            raise InputError(
                f"{label} is over the page's limit of {MAX_FILE_BYTES >> 30} GiB. Compress it with "
                "gzip, or use the command line."
            )
        if size + _SPARE_BYTES > shutil.disk_usage(self._folder).free:
            raise InputError(f"There is no room for {label} in {self._root}. Free some space.")
        incoming = Incoming(self._arrivals / (_new_id() + _suffix(label)), label, tuple(folders))
        self._incoming[incoming.path.name] = incoming
        return incoming

    def claim(self, tickets: Sequence[str]) -> list[Incoming]:
        if len(tickets) > MAX_FILES:
            raise InputError(f"Those are over {MAX_FILES:,} files. Use the command line.")
        files = [self._incoming.pop(ticket, None) for ticket in tickets]
        arrived = [file for file in files if file and file.path.exists()]
        if not arrived or len(arrived) < len(files):
            raise InputError("A file did not arrive whole. Choose it again.")
        # A browser lists a folder in any order, but each study's sheet must stay with its table.
        arrived.sort(key=lambda file: (*file.folders, file.label) if file.folders else ())
        for file in (arrived := _told_apart(arrived)):
            label_file(file.path).write_text(file.label, "utf-8")
        return arrived

    def discard(self, files: Iterable[Incoming]) -> None:
        """Those that no field took."""
        for file in files:
            file.path.unlink(missing_ok=True)
            label_file(file.path).unlink(missing_ok=True)

    def copy(self, path: Path, label: str) -> str:
        incoming = self.expect(label, path.stat().st_size)
        shutil.copyfile(path, incoming.path)
        return self.store(self.claim([incoming.path.name])[0])

    def store(self, file: Incoming, beside: str | None = None) -> str:
        """The id of a new upload; or with `beside`, of the PLINK files that this one joins."""
        upload = beside or _new_id()
        _place(file, self._folder / upload, "file")
        return upload

    def store_tables(self, files: Sequence[Incoming], known: list[str]) -> list[str]:
        """The `known` blocks of data, and then those that these files make."""
        blocks = list(known)
        for file in (file for file in files if file.suffix in _PLINK):
            trio = next((block for block in blocks if self._lacks(block, file)), None)
            stored = self.store(file, trio)
            blocks += [] if trio else [stored]
        return blocks + [self.store(file) for file in files if file.suffix not in _PLINK]

    def store_set(self, files: Sequence[Incoming]) -> str:
        upload = _new_id()
        folder = self._folder / upload / _SET
        for number, file in enumerate(files, 1):
            _place(file, folder, str(number))
        label_file(folder).write_text(f"The set of {counted(len(files), 'file')}", "utf-8")
        return upload

    def _lacks(self, block: str, file: Incoming) -> bool:
        upload = self.get(block)
        if upload is None or not upload.path.endswith(_PLINK) or upload.stem != _stem(file.label):
            return False
        return not any(path.endswith(file.suffix) for path in upload.labels)

    def get(self, upload: str) -> Upload | None:
        folder = self._folder / upload
        is_set = (folder / _SET).is_dir()
        files = sorted((folder / _SET if is_set else folder).glob("[!.]*"))
        if not files:
            return None
        main = folder / _SET if is_set else files[0]
        labels = {self._relative(file): label_of(file) or file.name for file in files}
        return Upload(
            upload,
            self._relative(main),
            dict(sorted(labels.items(), key=lambda pair: pair[1])),
            sum(file.stat().st_size for file in files),
        )

    def _relative(self, path: Path) -> str:
        return path.relative_to(self._root).as_posix()

    def keep_only(self, wanted: Iterable[str]) -> None:
        kept = set(wanted)
        for folder in self._folder.iterdir():
            if folder.name not in kept and re.fullmatch("[0-9a-f]{12}", folder.name):
                shutil.rmtree(folder, ignore_errors=True)

    def with_labels(self, message: str) -> str:
        """A message with the user's own names in place of the generated ones."""

        def label(found: re.Match[str]) -> str:
            path = self._root / found[0].replace("\\", "/")
            if (own := label_of(path)) or not (upload := self.get(found[1])):
                return own or found[0]
            return upload.stem + path.suffix  # a missing companion

        stored = r"uploads[/\\]([0-9a-f]{12})[/\\]files?(?:[/\\]\d+)?(?:\.[a-z0-9]+)*"
        return re.sub(stored, label, message)


def _new_id() -> str:
    return secrets.token_hex(6)


def _place(file: Incoming, folder: Path, stem: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{stem}{file.suffix}"
    label_file(file.path).replace(label_file(path))
    file.path.replace(path)
