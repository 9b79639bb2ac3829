// Asks for a match's review, and shows its findings.
import { shortMoves } from "./commentary.js";
import { byId, html, setText } from "./dom.js";
import { callApi } from "./server.js";

const QUEUE_MILLISECONDS = 1000;

export async function askForReview(viewer, match, deeper = false) {
  if (!match.reviewable || !match.moves.length) return;
  const [summary, path] = [byId("review-summary"), `matches/${match.id}/drawn-review`];
  const query = `?deeper=${deeper}`;
  const running = deeper ? "Looking deeper, for about half a minute…" : "Reviewing the moves…";
  let isAwaited = true;
  const showPlace = async () => {
    const ahead = await callApi(`${path}/ahead${query}`).catch(() => 0);
    if (!isAwaited) return;
    setText(summary, ahead ? `The review is queued, behind ${ahead} ${ahead === 1 ? "other" : "others"}…` : running);
    setTimeout(showPlace, QUEUE_MILLISECONDS);
  };
  byId("look-deeper").hidden = true;
  setText(summary, "Asking for a review…");
  setTimeout(showPlace, QUEUE_MILLISECONDS / 4);
  try {
    const drawn = await callApi(path + query);
    showReview(viewer, drawn);
    byId("look-deeper").hidden = deeper || !drawn.review.out_of_time;
  } catch (error) {
    setText(summary, `There is no review. ${error.message}`);
  }
  isAwaited = false;
}

export function showReview(viewer, { review, better_moves }) {
  const named = [review.turning_point, review.settled_by, review.costliest_move];
  const withLink = (words) => {
    const ply = Number(words.match(/^move (\d+)$/)?.[1]);
    const onclick = (event) => {
      event.preventDefault();
      viewer.jump(ply);
    };
    return named.includes(ply) ? html("a", { href: `?move=${ply}`, onclick }, words) : words;
  };
  const key = ` ?? is a blunder, ? a mistake and ?! an inaccuracy, as judged by ${review.search}.`;
  byId("review-summary").replaceChildren(...shortMoves(review.conclusion).split(/(move \d+)/).map(withLink), key);
  byId("review-summary").hidden = false;
  viewer.annotate(review.moves, better_moves);
}
