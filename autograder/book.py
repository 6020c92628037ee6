"""Pointing a student at a section of the book, with or without its address."""

from dataclasses import dataclass

# Each chapter's page and title, and the title of each of its sections by anchor.
CHAPTERS = {
    ("01-language-models", "Language models"): {
        "chain-rule": "The chain rule",
        "markov-assumption": "The Markov assumption",
        "sentence-boundaries": "Sentence boundaries",
        "tokens-and-vocabulary": "Tokens and vocabulary",
        "unknown-words": "Unknown words",
        "guessing-game": "The guessing game",
        "sampling": "Sampling",
    },
    ("02-perplexity", "Perplexity"): {
        "log-likelihood": "Log-likelihood",
        "perplexity-definition": "From log-likelihood to perplexity",
        "three-extremes": "Three extremes",
        "comparing-perplexities": "When perplexities can be compared",
        "bits-per-character": "Bits per character",
    },
    ("03-counting", "Counting"): {
        "counting-ngrams": "Counting n-grams",
        "maximum-likelihood": "Maximum likelihood",
        "zero-counts": "The zero-count problem",
        "additive-smoothing": "Additive smoothing",
        "jelinek-mercer": "Jelinek-Mercer interpolation",
        "fitting-weights": "Fitting the weights",
    },
    ("04-smoothing", "Smoothing"): {
        "good-turing": "Good-Turing estimation",
        "katz": "Katz back-off",
        "witten-bell": "Witten-Bell",
        "absolute-discounting": "Absolute discounting",
        "kneser-ney": "Kneser-Ney",
        "modified-kneser-ney": "Modified Kneser-Ney",
        "church-gale": "Church-Gale",
    },
    ("05-noisy-channel", "The noisy channel"): {
        "noisy-channel": "Translating backwards",
        "ibm-model-1": "IBM Model 1",
        "word-alignment": "Which word produced which?",
        "alignment-em": "Learning the table by EM",
        "channel-decoding": "Decoding",
        "channel-score": "The score",
        "channel-candidates": "The candidates",
        "channel-limits": "Where it fails",
    },
    ("06-neural-language-models", "Neural language models"): {
        "parametric-estimator": "From a table to a function",
        "softmax": "From a vector to a distribution",
        "negative-log-likelihood": "Learning by descent",
        "automatic-differentiation": "Automatic differentiation",
        "fixed-window": "The fixed-window model",
        "training-loop": "Training",
        "word-neighbours": "What the embeddings learn",
    },
    ("07-recurrent-language-models", "Recurrent language models"): {
        "recurrent-state": "A state in place of a window",
        "elman-cell": "The Elman cell",
        "bptt": "Back-propagation through time",
        "truncation": "Truncation",
    },
    ("08-gradients-and-gates", "Gradients, gates and optimisers"): {
        "vanishing-gradients": "Vanishing and exploding gradients",
        "clipping": "Clipping",
        "lstm": "The LSTM",
        "gru": "The GRU",
        "optimisers": "Optimisers",
    },
    ("09-sequence-to-sequence", "Sequence to sequence"): {
        "encoder-decoder": "Encoder and decoder",
        "teacher-forcing": "Teacher forcing",
        "worked-example": "A worked example",
        "stacked-and-bidirectional": "Deeper and two-way encoders",
        "padding": "Batches and padding",
    },
    ("10-decoding", "Decoding and evaluation"): {
        "greedy-search": "Greedy search",
        "beam-search": "Beam search",
        "length-normalisation": "Length normalisation",
        "temperature-and-truncation": "Temperature, top-k and top-p",
        "bleu": "BLEU",
        "chrf": "chrF",
    },
    ("11-attention", "Attention"): {
        "bottleneck": "The bottleneck",
        "queries-keys-values": "Queries, keys and values",
        "attention-scores": "Five scores",
        "attention-masks": "Masks",
        "attentional-decoder": "Attention in the decoder",
        "alignments": "Learned alignments",
    },
    ("12-positions", "Self-attention and position"): {
        "self-attention": "Self-attention",
        "order-blindness": "Self-attention ignores order",
        "sinusoidal-positions": "Sinusoidal positions",
        "learned-positions": "Learned positions",
        "rotary-positions": "Rotary positions",
    },
    ("13-transformer", "The Transformer"): {
        "multi-head-attention": "Several heads",
        "causal-mask": "The causal mask",
        "transformer-block": "Residuals and normalisation",
        "key-value-cache": "The key-value cache",
    },
}


@dataclass(frozen=True)
class Section:
    chapter: str
    title: str
    path: str

    @property
    def words(self) -> str:
        return f"{self.chapter}, {self.title}"

    def url(self, book_url: str) -> str:
        return f"{book_url.rstrip('/')}/{self.path}"


def section(anchor: str) -> Section:
    for (page, chapter), titles in CHAPTERS.items():
        if anchor in titles:
            return Section(
                f"chapter {int(page[:2])} ({chapter})",
                f"section “{titles[anchor]}”",
                f"chapters/{page}.html#{anchor}",
            )
    raise LookupError(f"autograder/book.py lists no section with the anchor {anchor}")
