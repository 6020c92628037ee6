"""Notes on a text that can be trained on, but probably not as its owner meant."""

from collections.abc import Sequence

from seqcourse.cli.training import report
from seqcourse.prose import cut_paragraph
from seqcourse.tokenizers import TOKENIZERS

LINES, CHARACTERS = 100, 1000  # How much is looked at.
PHRASE = r"[\p{Han}\p{Hiragana}]{6}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{20}"


def note_running_text(lines: Sequence[str]) -> None:
    """Say so if sentences often end within lines."""
    if _often([len(cut_paragraph(line)) > 1 for line in _sample(lines)]):
        report(
            "Note: many lines hold several sentences, and each line is read as one. "
            "For running text, add --prose."
        )


def note_missing_spaces(lines: Sequence[str], tokenizer: str) -> None:
    """Say so if tokens are often whole phrases of a script that has no spaces."""
    import regex

    spaced = (" ".join(TOKENIZERS[tokenizer](line)) for line in _sample(lines))
    if _often([bool(regex.search(PHRASE, line)) for line in spaced]):
        report(
            "Note: this script has no spaces, so whole phrases become tokens. "
            "Try --tokenizer chars."
        )


def _sample(lines: Sequence[str]) -> list[str]:
    return [line[:CHARACTERS] for line in lines[:: len(lines) // LINES + 1]]


def _often(found: list[bool]) -> bool:
    return sum(found) > len(found) / 6
