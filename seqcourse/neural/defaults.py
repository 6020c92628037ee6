"""Settings that suit a text and a budget, so that a first run needs no tuning.

They depend on sizes alone, never on a measured speed, so a seed repeats a run.
"""

import math

from seqcourse.catalogue import NETWORKS
from seqcourse.storage import Settings

SPAN = 32
DEFAULT_STEPS = 4000
MOST_PASSES = 40
ENOUGH_PASSES = 12

# What two laptop cores read in a minute, by width. It sizes a model for ``minutes``.
TOKENS_A_MINUTE = {128: 6_000_000, 256: 3_000_000, 384: 1_800_000, 512: 1_200_000}


def choose_settings(model: str, tokens: int, size: int, given: Settings) -> Settings:
    """Complete the ``given`` settings for a text of so many tokens and V = ``size``."""
    chosen = dict(given)
    minutes = chosen.get("minutes")
    span = chosen.setdefault("span", SPAN)
    batch = chosen.setdefault("batch", min(max(tokens // (50 * span), 1), 32))
    width = chosen.setdefault("width", _width(tokens, minutes))

    steps_a_pass = math.ceil(tokens / (batch * span))
    enough = MOST_PASSES * steps_a_pass
    usual = min(enough, max(DEFAULT_STEPS, steps_a_pass))
    passes = chosen.setdefault("steps", enough if minutes else usual) / steps_a_pass
    if minutes:
        speed = TOKENS_A_MINUTE[min(TOKENS_A_MINUTE, key=lambda w: abs(w - width))]
        passes = min(passes, minutes * speed / tokens)

    # The more often a model sees the text, and the more of it the model could
    # memorise, the more it is held back.
    capacity = min(math.sqrt(width * (size + 8 * width) / tokens) / 2, 1.25)
    capacity *= min(size / 2000, 1) ** 0.25  # A small alphabet is slow to overfit.
    repetition = max(math.log2(passes / 1.5), 0)
    chosen.setdefault("dropout", round(min(0.08 * repetition * capacity, 0.5), 3))
    rate = NETWORKS[model].learning_rate * min(256 / width, 1) ** 0.5
    # Weight decay forgets an update in a pass or two over the text.
    chosen.setdefault("weight_decay", min(0.7 * capacity / (rate * steps_a_pass), 0.25))
    chosen.setdefault("learning_rate", rate)
    if model == "transformer":  # A block costs several times as much as a cell.
        chosen |= {"width": width // 2, "muon": True} | given
    return chosen


def _width(tokens: int, minutes: float | None) -> int:
    """The widest model that the text can support and the time can train."""
    if tokens < 50_000:
        return 128
    if minutes is None or tokens < 300_000:
        return 256
    affordable = (
        width
        for width, speed in TOKENS_A_MINUTE.items()
        if minutes * speed >= ENOUGH_PASSES * tokens
    )
    return max([256, *affordable])
