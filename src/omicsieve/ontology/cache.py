"""Keeps downloaded files, and parsed ones, in the user's cache folder."""

import hashlib
import os
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from omicsieve import __version__
from omicsieve.errors import InputError, option, suggestion
from omicsieve.ontology.files import Release, parse_release
from omicsieve.readers.bytes.text import explained_read_errors
from omicsieve.runtime.output import explained_write_errors, replacing
from omicsieve.runtime.progress import note

SERVER = "https://current.geneontology.org"
SPECIES = {
    "human": "HUMAN-uniprot",
    "mouse": "MOUSE-mod",
    "rat": "RAT-mod",
    "zebrafish": "DANRE-mod",
    "fly": "DROME-mod",
    "worm": "CAEEL-mod",
    "yeast": "YEAST-mod",
    "fission-yeast": "SCHPO-mod",
    "arabidopsis": "ARATH-mod",
    "ecoli": "ECOLI-mod",
    "cow": "BOVIN-uniprot",
    "dog": "CANLF-uniprot",
    "pig": "PIG-uniprot",
    "chicken": "CHICK-uniprot",
}


def _folder() -> Path:
    if chosen := os.environ.get("OMICSIEVE_CACHE"):
        return Path(chosen) / "go"
    import pooch

    return Path(pooch.os_cache("omicsieve")) / "go"


def cached_release(obo: Path, gaf: Path) -> Release:
    """Parse the two files, unless files with the same content were parsed before."""
    digest = hashlib.sha256(__version__.encode())
    for path in (obo, gaf):
        with explained_read_errors(path), path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    stored = _folder() / f"{digest.hexdigest()[:32]}.npz"
    with suppress(OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile):
        return _load(stored)
    release = parse_release(obo, gaf)
    # A cache that cannot be written costs time, and nothing else.
    with suppress(OSError, InputError):
        stored.parent.mkdir(parents=True, exist_ok=True)
        with replacing(stored) as scratch:
            np.savez(scratch, **{name: _packed(part) for name, part in vars(release).items()})
    return release


def _packed(part: Any) -> Any:
    if not isinstance(part, list):
        return part
    return np.frombuffer("\n".join([*part, ""]).encode(), np.uint8)


def _load(path: Path) -> Release:
    with path.open("rb") as file, np.load(file) as arrays:
        parts: dict[str, Any] = dict(arrays)
    for name, part in parts.items():
        if part.dtype == np.uint8:
            parts[name] = part.tobytes().decode().split("\n")[:-1]
    return Release(**parts)


def downloaded_release(species: str, refresh: bool) -> Release:
    """The species' files are fetched once. Both replace earlier ones only if both parse."""
    name = species.strip().lower().replace(" ", "-").replace("_", "-")
    if name not in SPECIES:
        raise InputError(
            f"{option('go')} does not know {species!r}. {suggestion(name, SPECIES)} For another "
            f"species, give {option('ontology')} and {option('go_annotations')}.",
            about="go",
        )
    remote = ["ontology/go-basic.obo", f"annotations/gaf/{SPECIES[name]}.gaf.gz"]
    folder = _folder() / name
    obo, gaf = (folder / Path(path).name for path in remote)
    if obo.exists() and gaf.exists() and not refresh:
        return cached_release(obo, gaf)
    with explained_write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            fetched = [_download(path, Path(scratch)) for path in remote]
            release = cached_release(*fetched)
            for path in fetched:
                path.replace(folder / path.name)
    return release


def _download(path: str, folder: Path) -> Path:
    import pooch

    url = f"{os.environ.get('OMICSIEVE_GO_URL', SERVER).rstrip('/')}/{path}"
    note(f"Downloading {url}")
    target = folder / Path(path).name
    try:
        pooch.HTTPDownloader(timeout=60, chunk_size=1 << 16)(url, target, None)
    except OSError as error:
        if error.strerror is not None:
            raise
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"the server answered {status}" if status else "the connection failed"
        raise InputError(
            f"Cannot download {url}: {cause}. Try again, or fetch the files yourself and give "
            f"them with {option('ontology')} and {option('go_annotations')}.",
            about="ontology",
        ) from None
    return target
