// The search explorer: the server draws every step, and this shows one at a time.
import { Board } from "./boards.js";
import { byId, readJson, setText, showStep } from "./dom.js";
import { searchAfter } from "./explore_form.js";
import { Stepper } from "./stepper.js";
import { Zoom } from "./zoom.js";

const AUTOPLAY_MILLISECONDS = 1800;
const AFTER_MOVE = "#after-move"; // A move loads a new page, whose address ends with this.
const KEYS = "Step with ← and →, or press Space. Zoom with + and −, and drag to pan.";

const exploration = readJson("exploration");

if (exploration) {
  stepThrough(byId("tree"));
  offerFullScreen(byId("search"), byId("full-screen"));
  if (byId("board")) offerMoves();
  keepFocusOffControls();
}

function stepThrough(frame) {
  const zoom = new Zoom(frame, byId("zoom"));
  const hint = matchMedia("(hover: hover)").matches ? KEYS : "Step with the buttons above.";
  const show = (step) => {
    showStep(frame, step);
    setText(byId("status"), step ? exploration.steps[step] : `${exploration.steps[0]} ${hint}`);
    zoom.follow(frame.querySelector(`[data-from="${step || 1}"] > .focus`)); // Step 1 is at the root.
  };
  const stepper = new Stepper(show, AUTOPLAY_MILLISECONDS, "step");
  stepper.last = exploration.steps.length - 1;
  stepper.go(stepper.linkedStep);
}

function offerFullScreen(card, button) {
  button.hidden = !document.fullscreenEnabled;
  button.addEventListener("click", () => (document.fullscreenElement ? document.exitFullscreen() : card.requestFullscreen()));
  card.addEventListener("fullscreenchange", () => setText(button, document.fullscreenElement ? "Leave full screen" : "Full screen"));
}

function offerMoves() {
  const { board: drawn, frame, legal, moves } = exploration;
  const choose = (move) => searchAfter([...moves, move], AFTER_MOVE);
  const undo = () => searchAfter(moves.slice(0, -1), AFTER_MOVE);
  const board = new Board(byId("board"), byId("choices"));
  board.load(drawn);
  board.show(moves.length, frame);
  board.offer(legal, choose);
  byId("undo")?.addEventListener("click", undo);
}

/** A control that had the focus would take the keys that step through the search. */
function keepFocusOffControls() {
  const focusTree = () => byId("tree").focus({ preventScroll: true, focusVisible: false });
  document.addEventListener("click", ({ target, detail }) => {
    const isByPointer = detail > 0;
    if (isByPointer && target.closest("#search button, .save button")) focusTree();
  });
  addEventListener("pageshow", () => {
    if (location.hash === AFTER_MOVE && byId("choices")) {
      byId("choices").focus({ preventScroll: true }); // From the group, Tab goes to the first move.
      byId("start").scrollIntoView({ block: "nearest" });
    } else if (location.search) {
      focusTree();
    }
  });
}
