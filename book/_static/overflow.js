// Say on which side a listing, table or formula has more, and let the keyboard scroll it.
"use strict";

addEventListener("DOMContentLoaded", async () => {
  await window.MathJax?.startup?.promise;

  function mark(boxes) {
    // Measuring all before changing any takes one layout.
    const hidden = boxes.map((box) => [box.scrollLeft, box.scrollWidth - box.clientWidth]);
    boxes.forEach((box, i) => {
      const [left, all] = hidden[i];
      box.toggleAttribute("data-more-left", left > 2);
      box.toggleAttribute("data-more-right", all - left > 2);
      if (all > 2) box.tabIndex = 0;
      else box.removeAttribute("tabindex");
    });
  }

  const sizes = new ResizeObserver((entries) => mark(entries.map((entry) => entry.target)));
  const scrollers = "pre, .pst-scrollable-table-container, div.math mjx-container, span.math";
  for (const box of document.querySelectorAll(`.bd-article :is(${scrollers})`)) {
    sizes.observe(box);
    box.addEventListener("scroll", () => mark([box]), { passive: true });
  }
});
