// A match's page: it follows the match while it is live, and then asks for its review.
import { byId, dataIn, setText } from "./dom.js";
import { ask, listen } from "./server.js";
import { Viewer } from "./viewer.js";

const viewer = new Viewer();
const replay = dataIn("replay");

viewer.load(replay);
if (dataIn("review")) viewer.annotate(dataIn("review"));
if (byId("match").dataset.served) replay.result ? askForReview() : follow();

function follow() {
  const stop = listen(`matches/${replay.id}/events`, {
    message(match) {
      viewer.load(match);
      if (!match.result) return;
      stop();
      askForReview();
    },
    gone(message) {
      stop();
      setText(byId("offline"), message);
    },
  });
}

async function askForReview() {
  if (byId("moves").querySelector("button") === null) return;
  setText(byId("verdict"), "Reviewing the moves…");
  try {
    viewer.annotate(await ask(`matches/${replay.id}/review`));
  } catch (error) {
    setText(byId("verdict"), `There is no review. ${error.message}`);
  }
}
