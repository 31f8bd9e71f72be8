"""Input past a limit is refused within a cap on memory and CPU time."""

import gzip
import json
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse

from omicsieve.readers import limits
from tests.readers.files import TABLE, refused
from tests.support import needs_reader

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")

# The system ends the process if one file takes more than the cap.
CAPPED = """
import contextlib, json, resource, sys, time
import psutil, pyarrow.parquet, python_calamine
import omicsieve as sv
with contextlib.suppress(ImportError):
    import anndata

sv.read(sys.argv[1])
memory = psutil.Process().memory_info().data + (600 << 20)
resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
for path in sys.argv[2:]:
    resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + 20, resource.RLIM_INFINITY))
    try:
        answer = f"{len(sv.read(path, layout='samples-in-rows'))} samples"
    except sv.InputError as error:
        answer = str(error)
    print(json.dumps(answer), flush=True)
"""


def repeated(start, piece, times):
    def write(path):
        path.write_bytes(gzip.compress(start.encode()) + gzip.compress(piece.encode()) * times)

    return write


def text(content):
    return lambda path: path.write_text(content())


def header(width):
    return "sample," + ",".join(f"g{j}" for j in range(width)) + "\n"


def with_holes(path):
    with path.open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)


def far_corner(path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "sample", 1
    book.save(path)


def sparse_matrix(path):
    if not find_spec("anndata"):
        return  # Its test is skipped.
    import anndata

    anndata.AnnData(sparse.csr_matrix((30_000, 30_000), dtype=np.float32)).write_h5ad(path)


def empty_columns(path):
    gaps = pa.nulls(100_000, pa.float64())
    pq.write_table(pa.table({f"g{j}": gaps for j in range(500)}), path)


def sparse_rows():
    attributes = "".join(f"@attribute g{j} real\n" for j in range(20_000))
    return f"@relation r\n{attributes}@data\n" + "{}\n" * 20_000


def diagonal():
    return "SampleID,OlinkID,NPX\n" + "".join(f"s{i},O{i},1\n" for i in range(20_000))


def rows(count, width):
    return header(width) + "".join(f"s{i}{f',{i}' * width}\n" for i in range(count))


NO_ROOM = "does not fit in memory: reading it needs at least"
CASES = {
    "bytes.csv": (with_holes, "over the limit of 64 GiB"),
    "lines.csv.gz": (repeated("a,b\n", "\n" * 10**6, 10**4), "limit of 20,000,000 lines"),
    "line.csv.gz": (repeated("a,b\n", "1" * 10**7, 10**3), "256 MiB in one line"),
    "columns.csv": (text(lambda: "a," * 5_002_000 + "b\n1,2\n"), "limit of 5,000,000 features"),
    "samples.csv": (text(lambda: rows(100_001, 1)), "100,001 samples, over the limit of 100,000"),
    "cells.csv.gz": (repeated(header(10**4), ("s" + ",0" * 10**4 + "\n") * 100, 60), NO_ROOM),
    "promise.gct": (text(lambda: "#1.2\n9000000000\t1\nName\tDescription\ta\n"), "over the limit"),
    "corner.xlsx": (far_corner, NO_ROOM),
    "sparse.h5ad": (sparse_matrix, NO_ROOM),
    "gaps.parquet": (empty_columns, NO_ROOM),
    "sparse.arff": (text(sparse_rows), NO_ROOM),
    "olink.csv": (text(diagonal), NO_ROOM),
    "fits.csv": (text(lambda: rows(100_000, 10)), "100000 samples"),
}


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    (folder / "small.csv").write_text(TABLE)
    for name, (write, _) in CASES.items():
        write(folder / name)
    paths = [folder / name for name in ("small.csv", *CASES)]
    run = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True)
    (folder / "bytes.csv").unlink()
    assert run.returncode == 0, run.stdout + run.stderr
    return dict(zip(CASES, map(json.loads, run.stdout.splitlines()), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_under_a_cap(answers, name):
    needs_reader(name)
    assert CASES[name][1] in answers[name]


def test_size_is_counted_after_decompression(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    with refused("once decompressed"):
        read(gzip.compress(TABLE.encode() * 1000))
