"""Running text, such as a novel, cut into sentences."""

from collections.abc import Iterable
from itertools import groupby

from seqcourse.tokenizers import join_words

NO_ABBREVIATION = r"""
    (?<! \b[A-Z]\. ) (?<! \b(?:Mr|Ms|Dr|St|Jr|Sr|No|Lt)\. ) (?<! \b(?:Mrs|Gen|Sgt)\. )
"""
"""Holds after any full stop but that of an initial or a common English title."""

SENTENCE_END = rf"""
    # Chinese and Japanese need no space.
    [。？！] [。？！”’」』）]* \K
    # Elsewhere: a mark, any closing marks, space, and a letter that is not lower case.
    | \p{{Sentence_Terminal}} (?<! \b\p{{Lu}}\. ) {NO_ABBREVIATION}
      (?: ["'“”‘’»«)_] | \s»(?=\s) ){{,3}} \K
      \s+ (?= [\p{{P}}\s]{{,4}} [\p{{Lu}}\p{{Lo}}] )
"""


def cut_paragraph(paragraph: str) -> list[str]:
    """Cut after each mark that ends a sentence, in any script."""
    import regex

    pieces = regex.split(SENTENCE_END, paragraph, flags=regex.VERBOSE)
    return list(filter(None, map(str.strip, pieces)))


def sentences_of(lines: Iterable[str]) -> list[str]:
    """Join lines into paragraphs, which blank lines part, and cut those."""
    paragraphs = (group for _, group in groupby(map(str.strip, lines), key=bool))
    return [
        sentence
        for paragraph in paragraphs
        for sentence in cut_paragraph(join_words(list(paragraph)))
    ]
