// Print in the light theme.
"use strict";

addEventListener("beforeprint", () => {
  const settings = document.documentElement.dataset;
  const theme = settings.theme;
  settings.theme = "light";
  addEventListener("afterprint", () => (settings.theme = theme), { once: true });
});
