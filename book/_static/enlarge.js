// Open a figure at its full size, where the screen has made it smaller.
"use strict";

addEventListener("DOMContentLoaded", () => {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  function enlarge(image) {
    const dialog = make("dialog", { className: "enlarged", ariaLabel: "Enlarged figure" });
    const frame = make("div", { tabIndex: 0 });
    frame.append(make("img", { src: image.src, alt: image.alt }));
    dialog.append(make("button", { textContent: "Close" }), frame);
    dialog.onclick = () => dialog.close();
    dialog.onclose = () => dialog.remove();
    document.body.append(dialog);
    dialog.showModal();
  }

  const sizes = new ResizeObserver((entries) => {
    for (const { target: image, contentRect } of entries) {
      const shrunk = contentRect.width > 0 && contentRect.width < 0.8 * image.naturalWidth;
      image.classList.toggle("shrunk", shrunk);
    }
  });

  for (const image of document.querySelectorAll(".bd-article :not(a) > img")) {
    const button = make("button", { className: "enlarge", textContent: "Enlarge" });
    button.onclick = image.onclick = () => image.matches(".shrunk") && enlarge(image);
    image.after(button);
    sizes.observe(image);
  }
});
