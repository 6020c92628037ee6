"""Where and in what precision to compute."""

import ctypes
import platform
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import torch
from torch import Tensor

from seqcourse.errors import InputError

PRECISIONS = ("auto", "float32", "bfloat16")
MOST_AT_ONCE = 4  # More would wait for Python's lock, and each needs its own memory.

Job = TypeVar("Job")
Result = TypeVar("Result")


def choose_device(name: str = "auto") -> torch.device:
    """The named device. ``auto`` is a CUDA GPU if there is one, or else the CPU."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name != "cpu" and not (name == "cuda" and torch.cuda.is_available()):
        raise InputError(f"there is no device {name!r} here: use cpu")
    return torch.device(name)


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bfloat16. Emulation would be slower."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def autocast(device: torch.device, precision: str) -> torch.autocast:
    """A context in which matrix products use this precision. Weights stay float32."""
    if precision not in PRECISIONS:
        raise InputError(
            f"no precision {precision!r}: choose from {', '.join(PRECISIONS)}"
        )
    low = has_bfloat16(device) if precision == "auto" else precision == "bfloat16"
    return torch.autocast(device.type, torch.bfloat16, enabled=low)


def in_working_precision(x: Tensor) -> Tensor:
    """``x`` in the type that :func:`autocast` is using, if it is on."""
    kind = x.device.type
    return (
        x.to(torch.get_autocast_dtype(kind)) if torch.is_autocast_enabled(kind) else x
    )


def reuse_freed_memory() -> None:
    """Have glibc keep each step's freed arrays, which the next step needs again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # From malloc.h.
        ctypes.CDLL(None).mallopt(trim_threshold, 2**29)
        ctypes.CDLL(None).mallopt(mmap_threshold, 2**25)


def side_by_side(
    work: Callable[[Job], Result], jobs: Sequence[Job]
) -> Iterator[Result]:
    """``map``, with torch's threads shared out between several jobs at once.

    A search is many small operations, and each by itself gains little from threads.
    """
    threads = torch.get_num_threads()
    at_once = max(min(threads, len(jobs), MOST_AT_ONCE), 1)
    reuse_freed_memory()
    try:
        with ThreadPoolExecutor(
            at_once, initializer=torch.set_num_threads, initargs=(threads // at_once,)
        ) as pool:
            yield from pool.map(work, jobs)
    finally:
        torch.set_num_threads(threads)  # New threads take the last number that was set.


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Draw torch's random numbers from a seed, and then restore the caller's."""
    with torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        yield
