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
      // An italic letter may overhang its formula, which does not scroll for that.
      if (all > (box.matches("span") ? 2 : 0)) box.tabIndex = 0;
      else box.removeAttribute("tabindex");
    });
  }

  const sizes = new ResizeObserver((entries) => mark(entries.map((entry) => entry.target)));
  const scrollers = "pre, .pst-scrollable-table-container, div.math mjx-container, span.math, .scroller";
  function watch(part) {
    for (const box of part.querySelectorAll(scrollers)) {
      sizes.unobserve(box); // Observing it anew measures it anew.
      sizes.observe(box);
      box.onscroll = () => mark([box]);
    }
  }
  document.querySelectorAll(".bd-article").forEach(watch);

  const redrawn = { subtree: true, childList: true, attributeFilter: ["class"] };
  for (const widget of document.querySelectorAll(".widget")) {
    new MutationObserver(() => watch(widget)).observe(widget, redrawn);
  }
});
