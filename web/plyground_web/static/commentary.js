// The sentences under a match's board: who played what, and how the match ended.
import { SEATS } from "./seats.js";

export const MARKS = { inaccuracy: "?!", mistake: "?", blunder: "??" };

export const duration = (seconds) => (seconds < 1 ? `${Number((1000 * seconds).toPrecision(3))} ms` : `${seconds.toFixed(1)} s`);

export const inWords = (reason) => reason.replace("_", " ");

const listed = (items) => new Intl.ListFormat("en-GB").format(items);

const nameOf = (seat) => `\u2068${seat.name}\u2069`; // Isolated, so that a right-to-left name cannot reorder the sentence.

const seatOf = (match, index) => match.seats[SEATS.indexOf(match.move_details[index].seat)];

/** Whether the move at `index` was played for a seat that had left. A live match does not say who has left. */
export const isPlayedForSeat = (match, index) => index >= (seatOf(match, index)?.left_at ?? Infinity);

/** `turn` has the indexes of the moves that were made at once, or of one move. */
export function describeTurn(match, turn, graded) {
  if (!turn) return match.moves.length > 0 && "The start. Step with ← and →, or press Space.";
  const texts = listed(turn.map((index) => match.moves[index]));
  if (turn[0] < match.opening_plies) return `The opening played ${texts}.`;
  if (!seatOf(match, turn[0])) return `Chance played ${texts}.`;
  const grade = MARKS[graded?.grade] && ` ${graded.exact ? "Grade" : "Estimated grade"}: ${graded.grade}; ${graded.best_move} ${graded.exact ? "was" : "looked"} best.`;
  return turn.map((index) => describeMove(match, index, turn.length === 1)).join(" ") + (grade || "");
}

function describeMove(match, index, withSearch) {
  const [text, move, name] = [match.moves[index], match.move_details[index], nameOf(seatOf(match, index))];
  if (isPlayedForSeat(match, index)) return text === "forfeit" ? `${name} has left.` : `${text} was played at random for ${name}, which has left.`;
  const search = [duration(move.seconds), move.depth && `depth ${move.depth}`, move.value != null && `value ${move.value.toFixed(2)}`];
  return withSearch ? `${name} played ${text} (${search.filter(Boolean).join(", ")}).` : `${name} played ${text}.`;
}

export function describeEnd({ seats, reason, detail, has_margins }) {
  const winners = seats.filter((seat) => seat.place === 1).map(nameOf);
  const isPair = seats.length === 2;
  let outcome = `${listed(winners)} ${winners.length === 1 ? "won" : "shared first place"}`;
  if (winners.length === seats.length) outcome = "A draw";
  if (winners.length === 0) outcome = isPair ? "Both forfeited" : "All forfeited";
  // With more seats, the others play on after a forfeit, so that is not why the match ended.
  const cause = isPair ? reason : (seats.find((seat) => seat.place === 1)?.reason ?? "rules");
  const isUncounted = has_margins && winners.length > 0 && seats.some((seat) => seat.left_at != null);
  const caveat = isUncounted && "A mean utility counts this match only for a seat that left.";
  return [`${outcome}${cause === "rules" ? "" : ` (${inWords(cause)})`}.`, detail, caveat].filter(Boolean).join(" ");
}
