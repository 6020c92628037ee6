"""The data behind the figures to play with. tests/site drives them in a browser."""

import json
import re

import numpy as np
import pytest

from book.widgets import Axis, Bars, Choice, Note, Slider, Table, Tokens
from book.widgets.frames import frames

PAGE = """\
---
file_format: mystnb
---
# Title

```{code-cell} ipython3
---
figure: fig-echo
caption: An echo.
alt: Empty axes.
---
from book.figures import style
from book.widgets import Choice, Note, explore
explore(style.figure()[0], lambda w: [Note(w)], Choice("Word", ["</script>", "b"]))
```

```{question}
:answer: 2
Which?

This
: Not at all.

That
: Just so.
```
"""


def test_each_setting_has_its_frame_and_shared_views_are_stored_once():
    controls = [Choice("Word", ["a", "b"]), Slider("α", [-1, 0.5, 2], start=2)]
    data = frames(lambda word, alpha: [Note(word), Note(f"{word} {alpha}")], controls)
    texts = [[data["views"][i]["text"] for i in frame] for frame in data["frames"]]
    assert texts[1 * 3 + 1] == ["b", "b 0.5"]
    assert len(data["views"]) == 2 + 6
    assert data["controls"][1]["options"] == ["−1", "0.5", "2"]
    assert data["controls"][1]["start"] == 2


def test_a_bar_past_the_scale_keeps_its_true_value():
    rows = Bars("", ["a", "b"], [1, np.inf], most=4, format=".0f").data()["rows"]
    assert [row[1:3] for row in rows] == [(0.25, "1"), (1, "∞")]


def test_a_logarithmic_axis_puts_zero_below_its_end():
    low, middle = Axis("", [0.01, 1, 100], log=True).place([0, 1])
    assert low < 0
    assert middle == 50


@pytest.mark.parametrize(
    "view",
    [
        Bars("", ["a", "b"], [1]),
        Bars("", ["a"], [np.nan]),
        Tokens("", ["a", "b"], details=[[]]),
        Table("", ["a", "b"], [[1]]),
        Note("long" * 200_000),
    ],
)
def test_a_view_that_would_mislead_or_weigh_down_the_page_is_refused(view):
    with pytest.raises(ValueError):
        frames(lambda: [view], [])


def test_a_page_carries_its_widget_as_text_and_only_it_loads_the_scripts(project):
    project.write("book/page.md", PAGE)
    build = project.build("page")
    assert build.returncode == 0, build.stderr
    html = project.html("page")
    data = json.loads(re.search(r'application/json">(.*?)</script>', html)[1])
    assert data["views"][0]["text"] == "</script>"
    assert "widget.js" in html and "widget.js" not in project.html("intro")
    assert "<strong>No.</strong> Not at all." in html
    assert "<strong>Right.</strong> Just so." in html
