// Draw the views of book/widgets. Each function turns a view's data into an element.
"use strict";

const views = (() => {
  /** An element. Children that are strings stay text. */
  function make(tag, attributes = {}, ...children) {
    const element = ["svg", "path"].includes(tag)
      ? document.createElementNS("http://www.w3.org/2000/svg", tag)
      : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (name.startsWith("on")) element[name] = value;
      else element.setAttribute(name, value);
    }
    element.append(...children.flat().filter((child) => child != null));
    return element;
  }
  const box = (name, ...children) => make("div", { class: name }, ...children);
  const span = (name, style, ...children) => make("span", { class: name, style }, ...children);
  const titled = (name, title, ...children) =>
    box(`view ${name}`, title ? box("view-title", title) : null, ...children);
  const paint = (colour, shade = 1) => `--colour: var(--${colour}); --shade: ${shade}`;

  /** `memory` outlasts the frame, so that a picked token stays picked. */
  const draw = (view, memory = {}) => kinds[view.kind](view, memory);
  const drawAll = (list) => list.map((view) => draw(view));

  function Note({ text }) {
    return make("div", { class: "view note-view", role: "status" }, text);
  }

  function Bars({ title, rows }) {
    const bars = rows.flatMap(([label, share, text, colour, mark]) => [
      span("bar-label", "", label),
      span(
        "bar-track",
        "",
        span("bar", `${paint(colour)}; width: ${100 * share}%`),
        mark === null ? null : span("bar-mark", `left: ${100 * mark}%`),
      ),
      span("bar-value", "", text),
    ]);
    return titled("bars-view", title, box("bars", bars));
  }

  function Tokens({ title, tokens, details, start }, memory) {
    const chips = tokens.map(([token, shade, colour, note]) =>
      make(
        details ? "button" : "span",
        { class: "token", style: paint(colour, shade) },
        span("token-text", "", token),
        note === null ? null : span("token-note", "", note),
      ),
    );
    if (!details) return titled("tokens-view", title, box("tokens", chips));

    const shown = box("view-details");
    const row = tokens.map(([token]) => token).join(" ");
    function pick(picked) {
      Object.assign(memory, { row, picked });
      chips.forEach((chip, i) => {
        chip.setAttribute("aria-pressed", i === picked);
        chip.tabIndex = i === picked ? 0 : -1;
      });
      update(shown, drawAll(details[picked]));
    }
    chips.forEach((chip, i) => {
      chip.onclick = chip.onfocus = () => pick(i);
      chip.onpointermove = (event) => event.pointerType === "mouse" && pick(i);
      chip.onkeydown = (event) => {
        const to = { ArrowLeft: i - 1, ArrowRight: i + 1, Home: 0, End: chips.length - 1 };
        if (!(event.key in to)) return;
        event.preventDefault();
        chips[to[event.key]]?.focus();
      };
    });
    pick(memory.row === row ? memory.picked : start);
    const group = make("div", { class: "tokens", role: "toolbar", "aria-label": title }, chips);
    return titled("tokens-view live", title, group, shown);
  }

  function Table({ title, columns, numeric, rows, shades, highlight }) {
    const align = (j) => (numeric[j] ? "number" : "");
    const cell = (text, j, shade) =>
      make("td", { class: align(j), style: paint(shade < 0 ? "red" : "blue", Math.abs(shade)) }, text);
    const head = columns.map((text, j) =>
      text ? make("th", { scope: "col", class: align(j) }, text) : make("td"),
    );
    const body = rows.map(([heading, ...cells], i) =>
      make(
        "tr",
        { class: i === highlight ? "stressed" : "" },
        make("th", { scope: "row", class: align(0) }, heading),
        cells.map((text, j) => cell(text, j + 1, shades[i][j])),
      ),
    );
    const table = make("table", {}, make("thead", {}, make("tr", {}, head)), make("tbody", {}, body));
    const scroller = { class: "scroller", tabindex: 0, role: "group", "aria-label": title };
    return titled("table-view", title, make("div", scroller, table));
  }

  function Plot({ title, x, y, series, square }) {
    const canvas = (...paths) =>
      make("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, ...paths);
    function path({ points, colour, style }) {
      const places = points.map(([across, up]) => `${across},${100 - up}`);
      const d = style === "points" ? places.map((p) => `M${p}h0`).join("") : `M${places.join("L")}`;
      return make("path", { d: points.length ? d : "", class: style, style: paint(colour) });
    }
    const sample = (style) => (style === "points" ? [[50, 50]] : [[0, 50], [100, 50]]);
    const key = (each) =>
      span("plot-key", "", canvas(path({ ...each, points: sample(each.style) })), each.name);
    const rules = y.ticks.map(([up]) => make("path", { class: "rule", d: `M0,${100 - up}h100` }));
    const label = `${title}: ${y.label} against ${x.label}`;
    const area = make(
      "div",
      { class: `plot-area ${square ? "square" : ""}`, role: "img", "aria-label": label },
      canvas(rules, series.map(path)),
      x.ticks.map(([across, name]) => span("x-tick", `left: ${across}%`, name)),
      y.ticks.map(([up, name]) => span("y-tick", `bottom: ${up}%`, name)),
      span("x-label", "", x.label),
      span("y-label", "", y.label),
    );
    const legend = box("plot-legend", series.filter((each) => each.name).map(key));
    return titled("plot-view", title, legend, area);
  }

  function Game({ rival, rounds }) {
    const board = box("view game-view live");
    const score = make("div", { class: "note-view", role: "status" });
    const table = box("game-table");
    board.append(score, table);

    function play(turn, yours, theirs) {
      const round = rounds[turn];
      const last = turn === rounds.length - 1;
      const tell = (news) => {
        const counts = `Guesses so far: you ${yours}, ${rival} ${theirs}.`;
        score.textContent = `Round ${turn + 1} of ${rounds.length}. ${news} ${counts}`;
      };
      const advance = () => {
        play(...(last ? [0, 0, 0] : [turn + 1, yours, theirs]));
        table.querySelector("button").focus({ preventScroll: true });
      };
      function guess(button, right) {
        if (button.ariaDisabled) return; // Unlike `disabled`, this keeps the focus.
        yours += 1;
        button.className = right ? "right" : "wrong";
        (right ? buttons : [button]).forEach((each) => (each.ariaDisabled = "true"));
        if (right) {
          theirs += round.rival;
          const next = make("button", { class: "next", onclick: advance }, last ? "Play again" : "Next");
          table.append(next, ...drawAll(round.reveal));
          next.focus({ preventScroll: true });
        }
        tell(right ? "Right." : "No.");
      }
      const buttons = round.options.map((option, i) =>
        make("button", { onclick: () => guess(buttons[i], i === round.answer) }, option),
      );
      table.onkeydown = (event) => {
        const typed = round.options.indexOf(event.key); // Where the options are letters.
        if (typed >= 0 && !(event.ctrlKey || event.metaKey || event.altKey)) buttons[typed].click();
      };
      table.replaceChildren(...drawAll(round.prompt), box("game-options", buttons));
      tell("");
    }
    play(0, 0, 0);
    return board;
  }

  /** Give `parent` these children, reusing its own where possible so that bars glide. */
  function update(parent, children) {
    [...parent.childNodes].slice(children.length).forEach((old) => old.remove());
    children.forEach((fresh, i) => {
      const old = parent.childNodes[i];
      const hasHandlers = [old, fresh].some((node) => node?.classList?.contains("live"));
      if (!old) parent.append(fresh);
      else if (old.nodeName !== fresh.nodeName || hasHandlers) old.replaceWith(fresh);
      else if (old.nodeType === Node.TEXT_NODE) old.data !== fresh.data && (old.data = fresh.data);
      else {
        old.getAttributeNames().forEach((name) => fresh.hasAttribute(name) || old.removeAttribute(name));
        [...fresh.attributes].forEach(({ name, value }) => old.setAttribute(name, value));
        update(old, [...fresh.childNodes]);
      }
    });
  }

  const kinds = { Note, Bars, Tokens, Table, Plot, Game };
  return { make, box, draw, update };
})();
