// The search explorer: the server draws every step, and this shows one at a time.
import { drawBoard, moveButtons } from "./boards.js";
import { byId, readJson, html, setText } from "./dom.js";
import { Stepper } from "./stepper.js";

const AUTOPLAY_MILLISECONDS = 1100;
const SMALLEST_SCALE = 0.65; // Below this the labels cannot be read, so the tree scrolls instead.
const LARGEST_SCALE = 1.7;

const form = document.querySelector("form");
const exploration = readJson("exploration");

form.elements.game.addEventListener("change", ({ target }) => {
  const algorithm = target.value === "centipede" ? "maxn" : form.elements.algorithm.value;
  location.assign(`?${new URLSearchParams({ game: target.value, algorithm })}#after-game`);
});
// Each change reloads the page, so the URL's fragment says where to restore the focus.
addEventListener("load", () => {
  if (location.hash === "#after-game") form.elements.game.focus();
  if (location.hash === "#after-move") byId("choices")?.firstChild?.focus();
});
if (exploration) stepThrough(byId("tree"));
if (byId("board")) offerMoves();

function stepThrough(frame) {
  const picture = frame.firstElementChild;
  const width = picture.width.baseVal.value;
  Object.assign(picture.style, { minWidth: `${SMALLEST_SCALE * width}px`, maxWidth: `${LARGEST_SCALE * width}px` });
  const parts = picture.querySelectorAll("[data-from]");
  const stepper = new Stepper((step) => {
    for (const part of parts) {
      const { from, until = Infinity } = part.dataset;
      part.toggleAttribute("hidden", step < Number(from) || step >= Number(until));
    }
    setText(byId("status"), step ? exploration.steps[step] : `${exploration.steps[0]} Step with ← and →, or press Space.`);
    keepInView(frame, picture.querySelector("g:not([hidden]) > .focus") ?? picture.querySelector("g:not([hidden]) > polygon, g:not([hidden]) > circle"));
  }, AUTOPLAY_MILLISECONDS, "step");
  stepper.last = exploration.steps.length - 1;
  stepper.go(stepper.linkedStep);
}

function keepInView(frame, part) {
  if (!part) return;
  const [outer, inner] = [frame, part].map((element) => element.getBoundingClientRect());
  const offset = inner.x + inner.width / 2 - (outer.x + outer.width / 2);
  if (Math.abs(offset) > 0.3 * outer.width) frame.scrollLeft += offset;
}

function offerMoves() {
  const { game, parameters, frame, legal, moves } = exploration;
  const startAfter = (line) => {
    form.elements.moves.value = line.join(" ");
    location.assign(`?${new URLSearchParams(new FormData(form))}#after-move`);
  };
  const choose = (move) => startAfter([...moves, move]);
  drawBoard(byId("board"), { game, parameters, frames: [frame], played: frame.rows ? moves : [], legal, choose });
  byId("choices").append(...moveButtons(legal, choose));
  if (moves.length) byId("choices").append(html("button", { type: "button", onclick: () => startAfter(moves.slice(0, -1)) }, "Undo"));
}
