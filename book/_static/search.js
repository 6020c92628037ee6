// Put the chapters before the API reference, and quote a paragraph under each result.
"use strict";

// This runs before the listener that starts Sphinx's search.
document.addEventListener("DOMContentLoaded", () => {
  if (typeof Search === "undefined") return;

  Scorer.score = ([page, , , , score]) =>
    page.startsWith("chapters/") ? score + 5 : page === "api" ? score / 5 : score;

  /** The first paragraph that holds the most of `stems`. */
  function bestParagraph(scope, stems) {
    const roots = [...stems].map((stem) => stem.replace(/i$/, "")); // entropy gives entropi
    const matches = (each) => roots.filter((root) => each.textContent.toLowerCase().includes(root));
    const paragraphs = [...scope.querySelectorAll("p:not(.admonition-title, td p, th p, .why p)")];
    return paragraphs.sort((a, b) => matches(b).length - matches(a).length)[0];
  }

  Search.makeSearchSummary = (html, stems, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    const section = page.getElementById(anchor.slice(1));
    const found = bestParagraph(section ?? page.querySelector("article"), section ? [] : stems);
    const summary = Object.assign(document.createElement("p"), { className: "context" });
    if (!found) return summary;

    found.querySelectorAll(".headerlink, input").forEach((each) => each.remove());
    found.querySelectorAll("a").forEach((link) => link.replaceWith(...link.childNodes));
    summary.append(...found.childNodes);
    MathJax.startup.promise.then(() => {
      // By now the summary stands under its link.
      if (!section) summary.previousSibling.hash = found.closest("section[id]")?.id ?? "";
      MathJax.typesetPromise([summary]);
    });
    return summary;
  };
});
