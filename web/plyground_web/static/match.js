// A match's page: it follows the match while it is live, and then asks for its review.
import { byId, readJson, setText } from "./dom.js";
import { fetchPage, morph } from "./refreshing.js";
import { callApi, listen } from "./server.js";
import { Viewer } from "./viewer.js";

const viewer = new Viewer();
const replay = readJson("replay");

viewer.load(replay);
if (readJson("review")) viewer.annotate(readJson("review"));
if (byId("match").dataset.served) {
  if (replay.result) askForReview();
  else follow();
}

function follow() {
  const stop = listen(`matches/${replay.id}/events`, {
    message(match) {
      viewer.load(match);
      if (!match.result) return;
      stop();
      askForReview();
      if (byId("logs")) fetchPage().then((page) => page && morph(byId("logs"), page.getElementById("logs")));
    },
    gone(message) {
      stop();
      setText(byId("offline"), message);
    },
  });
}

async function askForReview() {
  if (!replay.reviewable || byId("moves").querySelector("button") === null) return;
  setText(byId("review-summary"), "Reviewing the moves…");
  try {
    viewer.annotate(await callApi(`matches/${replay.id}/review`));
  } catch (error) {
    setText(byId("review-summary"), `There is no review. ${error.message}`);
  }
}
