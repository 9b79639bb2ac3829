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
  byId("look-deeper").addEventListener("click", () => askForReview(true));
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

async function askForReview(deeper = false) {
  if (!replay.reviewable || byId("moves").querySelector("button") === null) return;
  byId("look-deeper").hidden = true;
  setText(byId("review-summary"), deeper ? "Looking deeper, for about half a minute…" : "Reviewing the moves…");
  try {
    const review = await callApi(`matches/${replay.id}/review${deeper ? "?deeper=true" : ""}`);
    viewer.annotate(review);
    byId("look-deeper").hidden = deeper || !review.out_of_time;
  } catch (error) {
    setText(byId("review-summary"), `There is no review. ${error.message}`);
  }
}
