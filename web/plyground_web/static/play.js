// A person's match: sends their moves, and asks for the agents'.
import { byId, readJson, setText } from "./dom.js";
import { callApi } from "./server.js";
import { Viewer } from "./viewer.js";

const PAUSE_MILLISECONDS = 250; // Between moves, so that each can be seen.
const RETRY_MILLISECONDS = 3000;

const viewer = new Viewer();
let state;
let usesButtons = false;

show(readJson("state"));
byId("resign").addEventListener("click", () => send("resign"));
document.addEventListener("focusin", ({ target }) => (usesButtons = byId("choices").contains(target)));

function show(latest) {
  if (state?.match.result) return; // The agent's move arrived after the person resigned.
  state = latest;
  const { match, seat, legal, has_resigned } = state;
  viewer.load(match, { seat, legal, choose });
  byId("resign").hidden = Boolean(match.result) || has_resigned;
  if (usesButtons) byId("choices").firstChild?.focus({ preventScroll: true });
  if (!legal.length && !match.result) setTimeout(send, PAUSE_MILLISECONDS, "reply");
}

function choose(move) {
  viewer.load(state.match, { seat: state.seat, legal: [] });
  send("move", { ply: state.match.plies, move });
}

async function send(action, body = {}) {
  try {
    show(await callApi(`play/${state.key}/${action}`, body));
    setText(byId("problem"), "");
  } catch (error) {
    setText(byId("problem"), error.message);
    setTimeout(send, RETRY_MILLISECONDS, "reply"); // The answer also brings the page up to date.
  }
}
