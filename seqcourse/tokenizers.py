"""Ways to cut a sentence into tokens, and to put it together again."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from seqcourse import hub
from seqcourse.errors import InputError

SPACE = "▁"
"""How the character tokeniser writes a space, so that no token is invisible."""

CHINESE = "[\u3400-\u4dbf\u4e00-\u9fff、。，？！：；]"
"""The common characters and marks of Chinese, which is written without spaces.

:meta hide-value:
"""

MAX_MARKS = 1000

WORD_PATTERN = r"""
      <unk>                             # the unknown word, in text that has it already
    | \d+ (?: [.,:] \d+ )+              # 3.5 and 1,000 and 9:30
    | (?: [a-z] \. ){2,}                # u.s. and a.m.
    | \p{Han}                           # Chinese has no spaces: one token a character
    | [\w--\p{Han}]+ (?: ' [\w--\p{Han}]+ )*    # a word, with its apostrophes
    | \S                                # a punctuation mark
"""


@cache
def _word_finder() -> Callable[[str], list[str]]:
    import regex  # Unlike re, it keeps vowel signs and accents inside their word.

    return regex.compile(WORD_PATTERN, regex.VERBOSE | regex.VERSION1).findall


def _composed(sentence: str) -> str:
    """NFC. Python takes quadratic time to put a run of accents in order."""
    if len(sentence) > MAX_MARKS and not sentence.isascii():
        import regex

        if regex.search(rf"(?<!\p{{M}})\p{{M}}{{{MAX_MARKS + 1}}}", sentence):
            raise InputError(f"a letter has more than {MAX_MARKS:,} combining marks")
    return unicodedata.normalize("NFC", sentence)


def words(sentence: str) -> list[str]:
    """Lower-case words, numbers and punctuation marks."""
    sentence = _composed(sentence).lower()
    for curly, straight in "‘'", "’'", '“"', '”"':
        sentence = sentence.replace(curly, straight)
    return _word_finder()(sentence)


def whitespace(sentence: str) -> list[str]:
    """Whatever stands between spaces, unchanged: for text that is already tokenised."""
    return sentence.split()


def chars(sentence: str) -> list[str]:
    """Single characters. A run of white space becomes one ``▁``."""
    return list(SPACE.join(_composed(sentence).split()))


def gpt2(sentence: str) -> list[str]:
    """GPT-2's pieces of words, in which ``Ġ`` is a space. It downloads their list."""
    return hub.byte_pairs().encode(sentence).tokens


def join_words(tokens: Sequence[str]) -> str:
    """Spaces between tokens, but none inside Chinese."""
    return re.sub(f"(?<={CHINESE}) (?={CHINESE})", "", " ".join(tokens))


def _join_chars(tokens: Sequence[str]) -> str:
    return "".join(tokens).replace(SPACE, " ")


def _join_gpt2(tokens: Sequence[str]) -> str:
    return hub.byte_pairs().decoder.decode(list(tokens))


@dataclass(frozen=True)
class Tokenizer:
    """A way to cut a sentence and a way back. No token may hold white space."""

    cut: Callable[[str], list[str]]
    join: Callable[[Sequence[str]], str]
    lower_case: bool = False
    """Whether it drops case, which BLEU must then ignore."""

    def __call__(self, sentence: str) -> list[str]:
        return self.cut(sentence)


TOKENIZERS = {
    "words": Tokenizer(words, join_words, lower_case=True),
    "whitespace": Tokenizer(whitespace, " ".join),
    "chars": Tokenizer(chars, _join_chars),
    "gpt2": Tokenizer(gpt2, _join_gpt2),
}


def join(tokens: Sequence[str], tokenizer: str) -> str:
    """Write tokens as a sentence that the tokeniser would cut the same way."""
    return TOKENIZERS[tokenizer].join(tokens)
