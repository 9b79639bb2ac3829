// Says so when a table is wider than the window, since a phone shows no scroll bar.

function showHints() {
  for (const hint of document.querySelectorAll(".sideways")) {
    const { scrollWidth, clientWidth } = hint.nextElementSibling;
    hint.hidden = scrollWidth <= clientWidth + 1;
  }
}

document.addEventListener("refreshed", showHints);
addEventListener("resize", showHints);
addEventListener("load", showHints);
showHints();
