// Put the chapters before the API reference, and quote a paragraph under each result.
"use strict";

// This runs before the listener that starts Sphinx's search.
document.addEventListener("DOMContentLoaded", () => {
  if (typeof Search === "undefined") return;

  // Sphinx gives many ties. A title that holds the query wins, and then the earlier page.
  const query = new URLSearchParams(location.search).get("q")?.trim().toLowerCase();
  Scorer.score = ([page, title, , , score]) => {
    if (page === "api") return 0.45 * score; // An exact name still beats a mere mention.
    const named = title.split(" > ").at(-1).toLowerCase().includes(query);
    const chapter = page.match(/^chapters\/(\d+)/)?.[1];
    return score + (named ? 10 : 0) + (chapter ? 5 - chapter / 100 : 0);
  };

  /** The first paragraph that holds the most of `stems`. */
  function bestParagraph(scope, stems) {
    const roots = [...stems].map((stem) => stem.replace(/i$/, "")); // entropy gives entropi
    const matches = (each) => roots.filter((root) => each.textContent.toLowerCase().includes(root));
    const paragraphs = [...scope.querySelectorAll("p:not(td p, th p, .why p)")];
    return paragraphs.sort((a, b) => matches(b).length - matches(a).length)[0];
  }

  Search.makeSearchSummary = (html, stems, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    const section = page.getElementById(anchor.slice(1));
    const scope = section?.matches("dt") ? section.nextElementSibling : section; // a definition
    const found = bestParagraph(scope ?? page.querySelector("article"), scope ? [] : stems);
    const summary = Object.assign(document.createElement("p"), { className: "context" });
    if (!found) return summary;

    const place = found.closest("section[id], figure[id], .exercise[id], .proof[id]");
    found.querySelectorAll(".headerlink, input").forEach((each) => each.remove());
    found.querySelectorAll("a").forEach((link) => link.replaceWith(...link.childNodes));
    summary.append(...found.childNodes);
    MathJax.startup.promise.then(() => {
      // By now the summary stands under its link.
      if (!section && place) summary.previousSibling.hash = place.id;
      MathJax.typesetPromise([summary]);
    });
    return summary;
  };
});
