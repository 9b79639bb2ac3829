// A person's match: sends their moves, and asks for the agent's.
import { byId, dataIn, setText } from "./dom.js";
import { ask } from "./server.js";
import { Viewer } from "./viewer.js";

const BEAT_MILLISECONDS = 250; // Between moves, so that each can be seen.
const RETRY_MILLISECONDS = 3000;

const viewer = new Viewer();
let exhibition;
let usesButtons = false;

show(dataIn("exhibition"));
byId("resign").addEventListener("click", () => send("resign"));
document.addEventListener("focusin", ({ target }) => (usesButtons = byId("choices").contains(target)));

function show(latest) {
  if (exhibition?.match.result) return; // A move that crossed a resignation.
  const { match, seat, legal } = (exhibition = latest);
  viewer.load(match, { seat, legal, choose });
  byId("resign").hidden = Boolean(match.result);
  if (usesButtons) byId("choices").firstChild?.focus({ preventScroll: true });
  if (!legal.length && !match.result) setTimeout(send, BEAT_MILLISECONDS, "reply");
}

function choose(move) {
  viewer.load(exhibition.match, { seat: exhibition.seat, legal: [] });
  send("move", { ply: exhibition.match.plies, move });
}

async function send(action, body = {}) {
  try {
    show(await ask(`play/${exhibition.key}/${action}`, body));
    setText(byId("problem"), "");
  } catch (error) {
    setText(byId("problem"), error.message);
    setTimeout(send, RETRY_MILLISECONDS, "reply"); // It also tells where the match stands.
  }
}
