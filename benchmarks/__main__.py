"""``python -m benchmarks``: print the tables of docs/performance.md."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import counts, grading, neural, shapes, translation

# Shapes, counts and grading come first: an imported torch would add to their memory.
PARTS = {
    "shapes": lambda scratch, args: shapes.run_all(scratch),
    "counts": counts.run_all,
    "grading": grading.run_all,
    "quality": lambda scratch, args: neural.quality(scratch, args.run or neural.RUNS),
    "throughput": lambda scratch, args: neural.throughput(scratch),
    "baseline": lambda scratch, args: neural.baseline(scratch),
    "translation": translation.quality,
    "joey": translation.against_joey,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    counts.add_options(parser)
    grading.add_options(parser)
    neural.add_options(parser)
    translation.add_options(parser)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name, measure in PARTS.items():
            if name in args.parts:
                measure(Path(scratch), args)
