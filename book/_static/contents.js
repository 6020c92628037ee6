// Mark the section being read in the page's contents.
"use strict";

addEventListener("DOMContentLoaded", () => {
  const links = [...document.querySelectorAll("#page-contents a")];
  const top = (link) =>
    document.getElementById(decodeURIComponent(link.hash.slice(1)))?.getBoundingClientRect().top;

  function mark() {
    const page = document.documentElement;
    const atEnd = scrollY > 0 && scrollY + innerHeight >= page.scrollHeight - 1;
    const current = links.findLast((link) => top(link) < (atEnd ? 1 : 0.2) * innerHeight);
    for (const link of links) {
      link.classList.toggle("active", link === current);
      link.ariaCurrent = link === current ? "true" : null;
      link.parentElement.classList.toggle("active", link.parentElement.contains(current ?? null));
    }
  }
  addEventListener("scroll", mark, { passive: true });

  // On a narrow screen the contents lie over the page, and would hide the section chosen.
  for (const link of links) {
    link.addEventListener("click", () => link.closest("dialog")?.close());
  }
});
