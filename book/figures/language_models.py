"""Figures on what a language model is: the chain rule, contexts, tokens and draws."""

from collections.abc import Mapping, Sequence
from itertools import islice

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from book.figures import style
from book.figures.diagram import Diagram
from book.figures.style import BLUE, GREY, ORANGE, RED
from seqcourse.lm import LanguageModel, next_token_probabilities
from seqcourse.text import END_TOKEN, START_TOKEN, UNKNOWN, Vocabulary


def tree(model: LanguageModel, sentence: str) -> Figure:
    """A sentence as a path, with the likeliest turning not taken at each step."""
    path = [*model.vocabulary.tokenize(sentence), END_TOKEN]
    d = Diagram(height=2.7)
    step = 6.5 / len(path)
    here = d.box(0.3, 1.35, START_TOKEN, GREY)
    for m, token in enumerate(path):
        x = 0.3 + (m + 1) * step
        others = next_token_probabilities(model, " ".join(path[:m]))
        probability = others.pop(token)
        rival = next(iter(others))
        taken = d.box(x, 1.35, token, BLUE)
        d.arrow(here, taken, colour=BLUE, weight=2)
        d.text(x, 1.02, f"{probability:.3f}", BLUE, weight="bold")
        above = d.box(x, 2.15, rival, GREY, dashed=True)
        below = d.box(x, 0.5, "others", GREY, dashed=True)
        d.arrow(here.right, above.left)
        d.arrow(here.right, below.left)
        d.text(x, 2.48, f"{others.pop(rival):.3f}", GREY, size=10)
        d.text(x, 0.17, f"{sum(others.values()):.3f}", GREY, size=10)
        here = taken
    return d.figure


def windows(tokens: Sequence[str], orders: Mapping[str, int]) -> Figure:
    """Which tokens a model of each order reads before it predicts the last."""
    d = Diagram(height=0.55 * len(orders) + 0.5)
    for index, (name, n) in enumerate(orders.items()):
        y = 0.55 * (len(orders) - index) + 0.2
        colours = [GREY] * (len(tokens) - n) + [BLUE] * (n - 1) + [ORANGE]
        d.text(0.1, y, name, ha="left")
        row = []
        for m, (token, colour) in enumerate(zip(tokens, colours, strict=True)):
            x, unread = 2.2 + 0.82 * m, colour == GREY
            row.append(d.box(x, y, token, colour, width=0.74, dashed=unread))
    d.bracket(row[-n:-1], "context $h$", BLUE)
    d.bracket(row[-1:], "predicted", ORANGE)
    return d.figure


def next_tokens(
    panels: Mapping[str, Mapping[str, float]], answer: str, shown: int = 5
) -> Figure:
    """The likeliest tokens of each distribution, and the answer."""
    fig, axes = style.figure(1, len(panels), height=2.7, sharex=True)
    for ax, (title, distribution) in zip(axes, panels.items(), strict=True):
        tokens = list(islice(distribution, shown))
        if answer not in tokens:
            tokens[-1] = answer
        colours = [ORANGE if token == answer else BLUE for token in tokens]
        bars = ax.barh(tokens, [distribution[t] for t in tokens], color=colours)
        ax.bar_label(bars, fmt="%.3f", padding=3)
        ax.set(title=title, xlabel="Probability", xlim=(0, 1.15), xticks=[0, 0.5, 1])
        ax.invert_yaxis()
        ax.grid(visible=False)
    return fig


def encoding(vocabulary: Vocabulary, sentence: str) -> Figure:
    """A string, its tokens and their ids."""
    tokens = [*vocabulary.tokenize(sentence), END_TOKEN]
    ids = vocabulary.encode([sentence]).ids.tolist()
    colours = [RED if each == UNKNOWN else BLUE for each in ids[:-1]] + [GREY]
    d = Diagram(height=2.5)
    row = d.tokens(1.25, tokens, colours, left=1.1, gap=0.12)
    left, right = row[0].left[0], row[-1].right[0]
    middle = (left + right) / 2
    string = d.box(middle, 2.2, sentence, GREY, width=right - left, dashed=True)
    d.arrow(string.bottom, (middle, 1.47))
    d.text(middle + 0.1, 1.74, "cut, and add the end marker", GREY, ha="left", size=10)
    for token, number, colour in zip(row, ids, colours, strict=True):
        d.arrow(token, d.box(token.x, 0.4, str(number), colour))
    for y, name in (2.2, "String"), (1.25, "Tokens"), (0.4, "Ids"):
        d.text(0.2, y, name, ha="left")
    return d.figure


def unknown_rate(sizes: Sequence[int], rates: Mapping[str, Sequence[float]]) -> Figure:
    """The share of new text outside the vocabulary, as the training text grows."""
    fig, ax = style.figure(height=3.1)
    for (name, shares), marker in zip(rates.items(), "os", strict=True):
        ax.semilogx(sizes, shares, marker=marker, label=name)
    ax.set(xlabel="Training tokens", ylabel="Unknown validation tokens", ylim=(0, None))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.legend()
    return fig


def interface(tokens: Sequence[str]) -> Figure:
    """States joined by `advance`, each read by `predict`."""
    d = Diagram(height=2.9)
    previous = None
    for m in range(len(tokens) + 1):
        x = 1.4 + 2.3 * m
        state = d.box(x, 1.35, "state", BLUE, width=0.8, height=0.5)
        history = " ".join([START_TOKEN, *tokens[:m]])
        prediction = d.box(x, 2.55, f"ln P(w | {history})", ORANGE)
        d.arrow(state, prediction, "predict", ORANGE)
        if previous is None:
            d.arrow((0.05, 1.35), state, colour=BLUE)
            d.text(0.5, 1.53, "start", BLUE, size=10)
        else:
            d.arrow(previous, state, colour=BLUE)
            d.text(x - 1.15, 1.53, "advance", BLUE, size=10)
            d.arrow(d.box(x - 1.15, 0.6, tokens[m - 1], GREY), (x - 1.15, 1.33))
        previous = state
    return d.figure


def draw(distribution: Mapping[str, float], point: float, shown: int = 4) -> Figure:
    """The likeliest tokens laid along the unit interval, and a point that picks one."""
    shares = dict(islice(distribution.items(), shown))
    shares["all other tokens"] = 1 - sum(shares.values())
    d = Diagram(height=1.9)
    left, length, start = 0.2, 6.8, 0.0
    for index, (token, share) in enumerate(shares.items()):
        picked = start <= point < start + share
        colour = ORANGE if picked else BLUE if index < shown else GREY
        x, width = left + length * start, length * share
        fill = style.tint(colour, 0.25)
        d.ax.add_patch(Rectangle((x, 0.6), width, 0.55, fc=fill, ec="white", lw=3))
        d.text(x + width / 2, 0.88, token, size=10)
        d.text(x, 0.42, f"{start:.2f}" if index else "0", GREY, size=10)
        start += share
    d.text(left + length, 0.42, "1", GREY, size=10)
    x = left + length * point
    d.arrow((x, 1.6), (x, 1.14), colour=ORANGE, weight=2)
    d.text(x, 1.74, f"$u = {point}$", ORANGE)
    return d.figure
