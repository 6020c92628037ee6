"""Every command on made-up text of awkward shapes, at three sizes.

If work grows with the text and no faster, ten times the text takes about ten times as
long, less the start-up that the tiny size shows.
"""

import textwrap
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.data import write
from benchmarks.timing import SEQCOURSE, heading, row, run, seconds_for
from seqcourse.cli import COMMANDS

SIZES = 200, 200_000, 2_000_000  # Words. The middle one is a long novel.
CYRILLIC = str.maketrans("0123456789", "абвгдежзик")
SHORT = "--width 64 --steps 1"

# Later jobs use the models of earlier ones.
JOBS = {
    "Cyrillic sentences": "lm train lines -o count",
    "The same, hard-wrapped": "lm train novel -o out --prose",
    "The same, on one line": "lm train line -o out --model jelinek-mercer",
    "The same, as characters": "lm train lines -o out --tokenizer chars --order 7",
    "Chinese characters": "lm train han -o out",
    "Every word different": "lm train distinct -o out",
    "The same, by Church-Gale": "lm train distinct -o out --model church-gale",
    "Scoring one line": "lm eval count line",
    "Writing ARPA": "lm train lines -o count.arpa",
    "Reading ARPA": "lm eval count.arpa few",
    "Sampling": "lm generate count -n 100 --seed 0",
    "Sampling with a cut": "lm generate count -n 16 --seed 0 --top-p 0.9",
    "Beam search": "lm generate count --beam 5",
    "An LSTM on one line": f"lm train line -o lstm --model lstm {SHORT}",
    "Sampling from it": "lm generate lstm -n 4 --seed 0 --top-k 40",
    "A Transformer": f"lm train few -o net --model transformer {SHORT}",
    "Scoring with it": "lm eval net few",
    "The noisy channel": "mt train pairs -o channel --model noisy-channel",
    "Translating with it": "mt translate channel sources",
    "Attention": f"mt train pairs -o attention {SHORT}",
    "One long sentence": "mt translate attention sentence",
}


def run_all(scratch: Path) -> None:
    """Print the time of each job at each size, and its peak memory at the largest."""
    folders = [scratch / f"shapes-{size}" for size in SIZES]
    with ProcessPoolExecutor(1) as pool:  # Our memory would count in the commands'.
        list(pool.map(_write_texts, folders, SIZES))
    sizes = (f"{size:,} words (s)" for size in SIZES)
    heading("Text of awkward shapes", "Job", "Command", *sizes, "Peak (MB)")
    for job, command in JOBS.items():
        runs = []
        for folder in folders:
            with chdir(folder):
                runs.append(run(SEQCOURSE, *command.split()))
        seconds = (f"{each.seconds:.2f}" for each in runs)
        row([job, f"`{command}`", *seconds, f"{runs[-1].peak_bytes / 1e6:,.0f}"])
    print(f"\nThe slowest `--help` takes {_slowest_help():.2f} s.")


def _write_texts(folder: Path, size: int) -> None:
    """Words by Zipf's law. ``few`` has a hundredth of them, and ``pairs`` a tenth."""
    folder.mkdir()
    ranks = _zipf(size, types=size // 40 + 20)
    words = " ".join(map(str, ranks)).translate(CYRILLIC).split()
    lines = [f"{line.capitalize()}." for line in _in_lines(words, 20)]
    paragraphs = (textwrap.fill(each) for each in _in_lines(lines, 10))
    sources = _in_lines(words[: size // 10], 10)
    targets = _in_lines([f"w{rank}" for rank in ranks[: size // 10]], 10)
    texts = {
        "lines": lines,
        "line": [" ".join(lines)],
        "novel": ["\n\n".join(paragraphs)],
        "han": _in_lines([chr(0x4E00 + rank) for rank in _zipf(size, 8000)], 20, ""),
        "distinct": _in_lines([f"w{index}" for index in range(size)], 20),
        "few": lines[: len(lines) // 100 + 1],
        "pairs": list(map("\t".join, zip(sources, targets, strict=True))),
        "sources": sources[: len(sources) // 10 + 1],
        "sentence": [" ".join(words[: size // 4000 + 1])],
    }
    for name, text in texts.items():
        write(folder / name, text)


def _zipf(size: int, types: int) -> list[int]:
    weights = 1 / np.arange(1, types + 1)
    rng = np.random.default_rng(0)
    return rng.choice(types, size, p=weights / weights.sum()).tolist()


def _in_lines(items: list[str], each: int, gap: str = " ") -> list[str]:
    return [gap.join(items[at : at + each]) for at in range(0, len(items), each)]


def _slowest_help() -> float:
    commands = [
        (group, name)
        for (group, _), members in COMMANDS.items()
        for name, *_ in members
    ]
    return max(
        seconds_for(partial(run, SEQCOURSE, *command, "--help"), repeats=3)
        for command in [(), *commands]
    )
