// A match's page: it follows the match while it is live, and then asks for its review.
import { byId, readJson } from "./dom.js";
import { fetchPage, morph } from "./refreshing.js";
import { askForReview, showReview } from "./review.js";
import { listen } from "./server.js";
import { Viewer } from "./viewer.js";

const viewer = new Viewer();
let match = readJson("replay");

viewer.load(match);
if (readJson("review")) showReview(viewer, readJson("review"));
if (byId("match").dataset.served) {
  byId("look-deeper").addEventListener("click", () => askForReview(viewer, match, true));
  if (match.result) askForReview(viewer, match);
  else follow();
}

function follow() {
  const giveUp = (sentence) => {
    stop();
    viewer.interrupt(sentence);
  };
  const stop = listen(
    `matches/${match.id}/events`,
    {
      message(latest) {
        if (!continues(latest)) return giveUp("This match was lost when the referee stopped. Another now has its number: reload to see it.");
        match = latest;
        viewer.load(match);
        if (!match.result) return;
        stop();
        askForReview(viewer, match);
        if (byId("logs")) fetchPage().then((page) => page && morph(byId("logs"), page.getElementById("logs")));
      },
      gone: giveUp,
    },
    () => viewer.interrupt("The server does not answer, so the match may have gone on or been lost."),
  );
}

/** A referee that was killed has no record of its matches in play, and gives their numbers to others. */
function continues({ seats, moves }) {
  const hasSameSeats = match.seats.every((seat, index) => seat.version_id === seats[index]?.version_id);
  return hasSameSeats && match.moves.every((move, index) => move === moves[index]);
}
