// A person's match: sends their moves, and asks for the agents'.
import { byId, readJson, setText } from "./dom.js";
import { callApi } from "./server.js";
import { Viewer } from "./viewer.js";

const PAUSE_MILLISECONDS = 250; // Between moves, so that each can be seen.
const RETRY_MILLISECONDS = 3000;
const MOST_RETRIES = 10;

const viewer = new Viewer();
let state;
let timer;
let failures = 0; // Since a move was last made.
let usesKeys = false; // Whether the last move was made by keyboard, so that the focus should stay on the moves.

show(readJson("state"));
byId("resign").addEventListener("click", () => confirm("Resign this match?") && send("resign"));
document.addEventListener("click", ({ target, detail }) => (usesKeys = detail === 0 && byId("choices").contains(target)), true);
// Back and Forward show the browser's copy of this page, from before the latest moves.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted || performance.getEntriesByType("navigation")[0].type === "back_forward") catchUp();
});

function show(latest) {
  if (state?.match.result) return; // The agent's move arrived after the person resigned.
  state = latest;
  const { match, seat, legal, has_resigned } = state;
  viewer.load(match, { seat, legal, choose });
  byId("resign").hidden = Boolean(match.result) || has_resigned;
  if (usesKeys) byId("choices").firstChild?.focus({ preventScroll: true });
  clearTimeout(timer);
  if (!legal.length && !match.result) timer = setTimeout(send, failures ? RETRY_MILLISECONDS : PAUSE_MILLISECONDS, "reply");
}

function choose(move) {
  viewer.load(state.match, { seat: state.seat, legal: [] });
  send("move", { ply: state.match.plies, move });
}

async function send(action, body = {}) {
  try {
    const latest = await callApi(`play/${state.key}/${action}`, body);
    failures = 0;
    setText(byId("problem"), "");
    show(latest);
  } catch (error) {
    setText(byId("problem"), error.message);
    if (++failures > MOST_RETRIES) stopTrying(error);
    else catchUp();
  }
}

/** Shows the match as the server has it. */
async function catchUp() {
  try {
    show(await callApi(`play/${state.key}`));
  } catch (error) {
    setText(byId("problem"), "");
    if (error.isRefusal || ++failures > MOST_RETRIES) return stopTrying(error);
    viewer.interrupt(`${error.message} Trying again…`);
    timer = setTimeout(catchUp, RETRY_MILLISECONDS);
  }
}

function stopTrying(error) {
  setText(byId("problem"), "");
  viewer.interrupt(error.isRefusal ? error.message : `${error.message} Reload the page to try again.`);
  byId("resign").hidden = true;
}
