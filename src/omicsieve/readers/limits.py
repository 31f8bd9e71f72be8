"""How large an input may be. Each check runs before the memory is asked for."""

from omicsieve.errors import InputError, option

MAX_FEATURES = 5_000_000
MAX_SAMPLES = 100_000
MAX_BYTES = 64 << 30  # of one file, after decompression
MAX_LINE = 256 << 20
MAX_LINES = 4 * MAX_FEATURES  # leaves room for long tables, and for empty lines

_ALWAYS_FITS = 16 << 20


def check_shape(name: str, samples: int, features: int) -> None:
    for count, most, noun in (
        (samples, MAX_SAMPLES, "samples"),
        (features, MAX_FEATURES, "features"),
    ):
        if count > most:
            raise InputError(
                f"{name} has {count:,} {noun}, over the limit of {most:,}. Check "
                f"{option('layout')}, or give a part of the table."
            )


def check_sides(name: str, rows: int, columns: int) -> None:
    """For a table whose orientation is still unknown, and which may hold some annotation."""
    if max(rows, columns) > MAX_FEATURES + 1000 or min(rows, columns) > MAX_SAMPLES + 1000:
        raise InputError(
            f"{name} has {rows:,} rows and {columns:,} columns, over the limit of "
            f"{MAX_FEATURES:,} features and {MAX_SAMPLES:,} samples. Give a part of the table."
        )


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{name} is over the limit of {MAX_BYTES >> 30} GiB, once decompressed. Give a part "
            "of the table."
        )


def check_memory(name: str, needed: int) -> None:
    if needed > _ALWAYS_FITS and needed > (free := free_memory()):
        raise InputError(
            f"{name} does not fit in memory: reading it needs at least {needed / 2**30:,.1f} GiB, "
            f"and {free / 2**30:,.1f} GiB is free. Give fewer features, or use a larger machine."
        )


def check_cells(name: str, cells: int, bytes_each: int = 8) -> None:
    """Reading holds the numbers twice: in the file's orientation, and with samples in rows."""
    check_memory(name, 2 * bytes_each * cells)


def free_memory() -> int:
    """What the machine has free, or less under a limit on this process or its container."""
    import psutil

    process, free = psutil.Process(), [psutil.virtual_memory().available]
    if psutil.LINUX:
        used = process.memory_info()
        for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                free.append(limit - taken)
        try:
            with open("/sys/fs/cgroup/memory.max") as file:
                free.append(int(file.read()) - used.rss)
        except OSError, ValueError:
            pass  # No container, or one whose limit is "max".
    return max(int(min(free)), 0)
