"""The figures' colours, as readers with each kind of colour blindness see them."""

from itertools import combinations, pairwise

import pytest
from coloraide import Color
from matplotlib.colors import to_hex

from book.figures import style

VISIONS = ["typical", "protan", "deutan", "tritan"]
DISTINCT = 10  # in CIEDE2000, where about 2 is the least that can be seen


def seen(colour, vision):
    return Color(colour) if vision == "typical" else Color(colour).filter(vision)


def distance(one, other, vision):
    return seen(one, vision).delta_e(seen(other, vision), method="2000")


@pytest.mark.parametrize("vision", VISIONS)
def test_the_series_can_be_told_apart(vision):
    pairs = combinations([*style.PALETTE, "white"], 2)
    distances = {pair: round(distance(*pair, vision), 1) for pair in pairs}
    close = {pair: d for pair, d in distances.items() if d < DISTINCT}
    # The one weak pair, for the rarest deficiency.
    if vision == "tritan":
        assert close.pop((style.ORANGE, style.PURPLE)) > 7
    assert close == {}


def test_the_measure_confuses_a_red_and_a_green():
    assert distance("#d62728", "#2ca02c", "deutan") < DISTINCT


@pytest.mark.parametrize("vision", VISIONS)
def test_more_is_always_darker_and_the_two_signs_differ(vision):
    steps = [seen(to_hex(style.SEQUENTIAL(n / 20)), vision) for n in range(21)]
    assert all(a.luminance() > b.luminance() for a, b in pairwise(steps))
    ends = to_hex(style.DIVERGING(0.25)), to_hex(style.DIVERGING(0.75))
    assert distance(*ends, vision) > 2 * DISTINCT


@pytest.mark.parametrize("brightness", [1, 0.9], ids=["light", "dark"])
def test_text_stands_out_from_its_ground(brightness):
    def contrast(*colours):
        text, ground = (
            Color(each).filter("brightness", brightness, space="srgb")
            for each in colours
        )
        return text.contrast(ground)

    for colour in style.PALETTE:
        assert contrast(style.INK, style.tint(colour)) >= 7
        assert contrast(style.shade(colour), "white") >= 4.5  # WCAG's for text
