"""Scoring translations against people's, with sacrebleu."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from seqcourse.errors import InputError
from seqcourse.pairs import Pair
from seqcourse.tokenizers import CHINESE, TOKENIZERS
from seqcourse.translation.translator import Translator


class Scores(NamedTuple):
    """Corpus BLEU and chrF, from 0 to 100."""

    bleu: float
    chrf: float


def corpus_scores(
    hypotheses: Sequence[str], references: Sequence[str], tokenizer: str = "words"
) -> Scores:
    """Score the output of a model that uses ``tokenizer``, with one reference each.

    Case is ignored if the tokeniser drops it. Text that is already tokenised is left
    as it is; sacrebleu cuts any other by its rules for Chinese or for spaced scripts.
    """
    from sacrebleu import BLEU, CHRF

    if len(hypotheses) != len(references) or len(references) == 0:
        raise InputError(
            f"there are {len(hypotheses):,} translations for "
            f"{len(references):,} references"
        )
    chinese = sum(bool(re.search(CHINESE, text)) for text in references)
    rules = "zh" if 2 * chinese > len(references) else "13a"
    lowercase = TOKENIZERS[tokenizer].lower_case
    bleu = BLEU(lowercase, True, "none" if tokenizer == "whitespace" else rules)
    metrics = bleu, CHRF(lowercase=lowercase)
    return Scores(*(m.corpus_score(hypotheses, [references]).score for m in metrics))


def evaluate(model: Translator, pairs: Sequence[Pair], beam: int = 5) -> Scores:
    """Translate the sources, and score the result against the targets."""
    hypotheses = model.translate([source for source, _ in pairs], beam)
    references = [target for _, target in pairs]
    return corpus_scores(hypotheses, references, model.vocabulary.tokenizer)
