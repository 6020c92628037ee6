// Run axe-core's rules, and list the serious and critical violations.
//
// axe takes many seconds over a chapter's 12,000 elements, most of which are the insides
// of formulas and the coloured words of code. Those are thinned to a sample of each kind,
// and the contrast rule sees two elements of each colouring.
async () => {
  const all = (selector) => [...document.querySelectorAll(selector)];

  /** A function that is true the first `limit` times that it is given each key. */
  function firstOfKind(limit) {
    const counts = new Map();
    return (key) => counts.set(key, (counts.get(key) ?? 0) + 1).get(key) <= limit;
  }

  const grounds = new Map([[null, ""]]);
  function ground(element) {
    if (!grounds.has(element)) {
      const { backgroundColor, backgroundImage, opacity } = getComputedStyle(element);
      const own = `${backgroundColor} ${backgroundImage} ${opacity};`;
      const clear = own === "rgba(0, 0, 0, 0) none 1;";
      grounds.set(element, ground(element.parentElement) + (clear ? "" : own));
    }
    return grounds.get(element);
  }

  function colouring(element) {
    const { color, fontSize, fontWeight } = getComputedStyle(element);
    const isWord = /\w\w/.test(element.textContent); // axe may not judge one character.
    return [color, fontSize, fontWeight, ground(element), isWord].join();
  }

  function blankOfSize(element) {
    const em = parseFloat(getComputedStyle(element).fontSize);
    const size = `width: ${element.offsetWidth / em}em; height: ${element.offsetHeight / em}em`;
    return Object.assign(document.createElement("span"), { style: `display: inline-block; ${size}` });
  }

  const isEarly = firstOfKind(10);
  const formulas = all("mjx-math")
    .filter((each) => !each.closest("label, a, th")) // These may take their name from it.
    .filter((each) => !isEarly(each.getAttribute("display")));
  const words = all(":is(pre, .sig) span:not(:has(span:not(.pre)), .pre)").filter(
    (each) => !isEarly(each.className + colouring(each)),
  );
  formulas.map(blankOfSize).forEach((blank, i) => formulas[i].parentElement.replaceChildren(blank));
  words.forEach((each) => each.replaceWith(each.textContent));
  all("pre, .sig").forEach((each) => each.normalize());

  const hasText = axe._audit.rules.find((rule) => rule.id === "color-contrast").matches;
  const isFresh = firstOfKind(2);
  const isSample = (element, virtual) =>
    !element.closest("mjx-assistive-mml") && hasText(element, virtual) && isFresh(colouring(element));
  axe.configure({ rules: [{ id: "color-contrast", matches: isSample }] });
  // Preloading would fetch the style sheets again, some from a wrong address.
  const options = { resultTypes: ["violations"], preload: false };
  const slowAndModerate = { region: { enabled: false } };
  const { violations } = await axe.run({ ...options, rules: slowAndModerate });
  axe.configure({ rules: [{ id: "color-contrast", matches: hasText }] });
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}
