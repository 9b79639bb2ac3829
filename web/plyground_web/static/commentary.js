// The sentences under a match's board: who played what, and how the match ended.

export const SEATS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"];

export const MARKS = { inaccuracy: "?!", mistake: "?", blunder: "??" };

export const duration = (seconds) => (seconds < 1 ? `${Number((1000 * seconds).toPrecision(3))} ms` : `${seconds.toFixed(1)} s`);

export const inWords = (reason) => reason.replace("_", " ");

/** Writes the moves in a text without OpenSpiel's numbers for Go and Hex, and a set-up of chess as one word. */
export const shortMoves = (text) => text.replace(/^fen:.*/, "set-up").replace(/\b\d+:(?:[BW]_)?([a-z]\d+|PASS|swap)\b/g, (_, move) => move.toLowerCase());

const listed = (items) => new Intl.ListFormat("en-GB").format(items);

const nameOf = (seat) => `\u2068${seat.name}\u2069`; // Isolated, so that a right-to-left name cannot reorder the sentence.

const seatOf = (match, index) => match.seats[SEATS.indexOf(match.move_details[index].seat)];

/** Whether values are shown from the first seat's side, whichever agent reported them. */
export const isForFirstSeat = (match) => match.zero_sum && match.seats.length === 2;

/** Whether the move at `index` was played for a seat that had left. A live match does not say who has left. */
export const isPlayedForSeat = (match, index) => index >= (seatOf(match, index)?.left_at ?? Infinity);

/** `turn` has the indexes of the moves that were made at once, or of one move. */
export function describeTurn(match, turn, graded, isBetterDrawn) {
  if (!turn) return match.moves.length > 0 && "The start. Step with ← and →, or press Space.";
  const texts = listed(turn.map((index) => shortMoves(match.moves[index])));
  if (turn[0] < match.opening_plies) return `The opening played ${texts}.`;
  if (!seatOf(match, turn[0])) return `Chance played ${texts}.`;
  const grade = MARKS[graded?.grade] && ` ${graded.exact ? "Grade" : "Estimated grade"}: ${graded.grade}; ${shortMoves(graded.best_move)}${isBetterDrawn ? " (dashed on the board)" : ""} ${graded.exact ? "was" : "looked"} best.`;
  return turn.map((index) => describeMove(match, index, turn.length === 1)).join(" ") + (grade || "");
}

function describeMove(match, index, withSearch) {
  const [text, move, name] = [shortMoves(match.moves[index]), match.move_details[index], nameOf(seatOf(match, index))];
  if (isPlayedForSeat(match, index)) return text === "forfeit" ? `${name} has left.` : `${text} was played at random for ${name}, which has left.`;
  const search = [duration(move.seconds), move.depth && `depth ${move.depth}`, move.value != null && describeValue(match, move)];
  return withSearch ? `${name} played ${text} (${search.filter(Boolean).join(", ")}).` : `${name} played ${text}.`;
}

function describeValue(match, { seat, value }) {
  if (!isForFirstSeat(match)) return `value ${value.toFixed(2)}`;
  return `value ${(seat === "first" ? value : 0 - value).toFixed(2)} for ${nameOf(match.seats[0])}`;
}

export function describeEnd(match) {
  const { seats, detail, has_margins } = match;
  const isUncounted = has_margins && seats.some((seat) => seat.place === 1) && seats.some((seat) => seat.left_at != null);
  const caveat = isUncounted && "A mean utility counts this match only for a seat that left.";
  return [describeResult(match), detail, caveat].filter(Boolean).join(" ");
}

export function describeResult({ seats, reason }) {
  const winners = seats.filter((seat) => seat.place === 1).map(nameOf);
  const isPair = seats.length === 2;
  let outcome = `${listed(winners)} ${winners.length === 1 ? "won" : "shared first place"}`;
  if (winners.length === seats.length) outcome = "A draw";
  if (winners.length === 0) outcome = isPair ? "Both forfeited" : "All forfeited";
  // With more seats, the others play on after a forfeit, so that is not why the match ended.
  const cause = isPair ? reason : (seats.find((seat) => seat.place === 1)?.reason ?? "rules");
  return `${outcome}${cause === "rules" ? "" : ` (${inWords(cause)})`}.`;
}
