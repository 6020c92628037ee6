// Build each widget's controls, and show the frame that their setting selects.
"use strict";

(() => {
  const { make, box, draw, update } = views;

  function Slider({ label, options, start }, id, choose) {
    const output = make("span", { class: "slider-value", "aria-hidden": true });
    const input = make("input", { type: "range", id, min: 0, max: options.length - 1, value: start });
    function name() {
      output.textContent = options[input.value];
      input.setAttribute("aria-valuetext", options[input.value]);
    }
    input.oninput = () => {
      name();
      choose(input.valueAsNumber);
    };
    name();
    output.style.minWidth = `${Math.max(...options.map((option) => option.length))}ch`;
    return box("control", make("label", { for: id, class: "control-name" }, label), input, output);
  }

  function Choice({ label, options, start }, id, choose) {
    const buttons = options.map((option, i) => {
      const input = make("input", { type: "radio", name: id, onchange: () => choose(i) });
      input.checked = i === start;
      return make("label", { class: "option" }, input, option);
    });
    const group = { class: "control", role: "radiogroup", "aria-label": label };
    return make("div", group, box("control-name", label), box("options", buttons));
  }

  function build(widget, number) {
    const data = JSON.parse(widget.querySelector("script").textContent);
    const setting = data.controls.map((control) => control.start);
    const shown = box("widget-views");
    const memories = [];
    function show() {
      // Frames are in the order of nested loops, the last control innermost.
      const frame = data.controls.reduce((n, { options }, i) => n * options.length + setting[i], 0);
      update(shown, data.frames[frame].map((view, i) => draw(data.views[view], (memories[i] ??= {}))));
    }
    const controls = data.controls.map((control, i) =>
      ({ Slider, Choice })[control.kind](control, `widget-${number}-${i}`, (option) => {
        setting[i] = option;
        show();
      }),
    );
    show();
    widget.append(box("widget-controls", controls), shown);
    widget.dataset.ready = "";
  }

  document.querySelectorAll(".widget").forEach(build);
})();
