// A match on its board, with its clocks, moves and graph: stored, live, or a person's own.
import { Board, parseSvg } from "./boards.js";
import { MARKS, SEATS, describeEnd, describeResult, describeTurn, duration, inWords, isPlayedForSeat, shortMoves } from "./commentary.js";
import { byId, html, range, refill, setText } from "./dom.js";
import { drawGraph } from "./graph.js";
import { Stepper } from "./stepper.js";

const AUTOPLAY_MILLISECONDS = 700;
const LONGEST_NARROW_TURN = 8; // In characters.
const PLACES = ["1st", "2nd", "3rd", "4th", "5th", "6th", "7th", "8th"];

/** Groups the indexes of a match's moves, so that moves made at once are one step. */
function turnsOf({ moves, frames }) {
  const turns = [];
  for (let ply = 0; ply < moves.length; ply += turns.at(-1).length) {
    turns.push(range(frames[ply]?.movers?.length ?? 1).map((n) => ply + n));
  }
  return turns;
}

export class Viewer {
  #stepper = new Stepper((step) => this.#show(step), AUTOPLAY_MILLISECONDS, "move", () => this.#stepper.last);
  #board = new Board(byId("board"), byId("choices"));
  #grades = new Map();
  #betterMoves = {};
  #interruption = ""; // Why a match that has no result is not going on.
  #match;
  #turns;
  #plies; // How many moves have been made, at each step.
  #person;
  #graph;
  #thinkingSince;

  constructor() {
    setInterval(() => this.#isWaiting() && this.#showSeats(), 200);
  }

  /** For a match that a person plays, `person` has their `seat`, their `legal` moves, and `choose`. */
  load(match, person) {
    const isFirst = !this.#match;
    const showsLatest = person || this.#stepper.step === this.#stepper.last;
    [this.#match, this.#person, this.#interruption] = [match, person, ""];
    this.#board.load(match.board);
    this.#thinkingSince = performance.now() - 1000 * match.clocks.thinking;
    this.#turns = turnsOf(match);
    this.#plies = [0, ...this.#turns.map((turn) => turn.at(-1) + 1)];
    this.#stepper.last = this.#turns.length;
    if (isFirst) this.#listMoves(this.#stepper.linkedStep);
    else this.#listMoves(showsLatest ? this.#turns.length : this.#stepper.step);
  }

  /** Stops the clocks and says why, until the match is loaded again. */
  interrupt(sentence) {
    this.#interruption = sentence;
    this.#stepper.go(this.#stepper.step);
  }

  annotate(gradedMoves, betterMoves) {
    this.#grades = new Map(gradedMoves.map((graded) => [graded.ply, graded]));
    this.#betterMoves = betterMoves;
    this.#listMoves(this.#stepper.step);
  }

  jump(ply) {
    this.#stepper.jump(this.#plies.findLastIndex((made) => made <= ply));
    // In one column, as on a phone, the moves are far below the board.
    if (byId("board").getBoundingClientRect().top < 0) byId("seats").scrollIntoView();
  }

  #listMoves(shown) {
    const { moves, move_details, opening_plies } = this.#match;
    const shortText = (index) => shortMoves(moves[index]);
    const textOf = (index) => {
      const text = shortText(index);
      return isPlayedForSeat(this.#match, index) ? html("span", { class: "automatic", title: "Played for a seat that had left" }, `(${text})`) : text;
    };
    const items = this.#turns.map((turn, index) => {
      const ply = this.#plies[index + 1];
      const grade = this.#grades.get(ply)?.grade;
      const kind = ply <= opening_plies || !move_details[ply - 1].seat ? "automatic" : grade;
      const attributes = { type: "button", class: kind, title: grade, onclick: () => this.jump(ply) };
      const texts = turn.map((move, n) => [n > 0 && " · ", textOf(move)]);
      return html("li", {}, html("button", attributes, html("small", {}, `${index + 1}.`), texts, MARKS[grade] && ` ${MARKS[grade]}`));
    });
    byId("moves").classList.toggle("long", this.#turns.some((turn) => turn.map(shortText).join(" · ").length > LONGEST_NARROW_TURN));
    refill(byId("moves"), items.length ? items : [html("li", { class: "quiet" }, "None to show.")]);
    const blunders = [...this.#grades.values()].filter(({ grade }) => grade === "blunder").map(({ ply }) => ply);
    this.#graph = drawGraph(this.#match, blunders, (ply) => this.jump(ply));
    byId("values").hidden = !this.#graph;
    byId("graph").replaceChildren(...(this.#graph?.parts ?? []));
    this.#stepper.go(shown);
  }

  #show(step) {
    const ply = this.#plies[step];
    const { board, frames, moves, result } = this.#match;
    const isLatest = ply === moves.length;
    const canMove = isLatest && !this.#interruption && this.#person;
    this.#board.show(ply, frames[ply], this.#betterMoves[ply]);
    this.#board.offer(canMove ? this.#person.legal : [], this.#person?.choose);
    byId("choices").classList.toggle("kept", Boolean(this.#person) && !result);
    const lastTurn = describeTurn(this.#match, this.#turns[step - 1], this.#grades.get(ply), ply in this.#betterMoves);
    const wayOn = this.#person && !result && "Go to the end to play on.";
    setText(byId("status"), [lastTurn, board.notes[ply], isLatest ? this.#describeLatest() : wayOn].filter(Boolean).join(" "));
    setText(byId("result"), result ? describeResult(this.#match) : this.#interruption);
    byId("result").className = result ? "verdict" : "problem";
    this.#showSeats();
    this.#graph?.moveCursor(ply);

    const list = byId("moves");
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const current = list.children[step - 1]?.firstChild;
    current?.setAttribute("aria-current", "step");
    if (current && Math.abs(current.offsetTop - list.scrollTop - list.clientHeight / 2) > list.clientHeight / 2 - 30) {
      list.scrollTop = current.offsetTop - list.clientHeight / 2;
    }
  }

  #isWaiting() {
    return this.#match && !this.#match.result && !this.#interruption && this.#stepper.step === this.#stepper.last;
  }

  #showSeats() {
    const { board, seats, clocks, frames, moves, move_details, opening_plies, result, has_margins } = this.#match;
    const ply = this.#plies[this.#stepper.step];
    const isOver = result && ply === moves.length;
    const movers = frames[ply]?.movers ?? [frames[ply]?.mover];
    const cards = seats.map(({ name, place, utility, reason, left_at }, index) => {
      const hasLeft = left_at != null && (isOver || ply > left_at);
      const isToMove = movers.includes(SEATS[index]) && !isOver && !hasLeft && !this.#interruption;
      const own = move_details.slice(opening_plies, Math.min(ply, left_at ?? ply)).filter((move) => move.seat === SEATS[index]);
      const thinking = isToMove && this.#isWaiting() ? (performance.now() - this.#thinkingSince) / 1000 : 0;
      const used = own.reduce((sum, move) => sum + move.seconds, thinking);
      const left = Math.max(0, clocks.match + clocks.increment * own.length - used);
      const clock = hasLeft && reason === "timeout" ? "out of time" : clocks.match ? `${duration(left)} left` : `${duration(used)} used`;
      const ending = [PLACES[place - 1], (has_margins || seats.length > 2) && `utility ${Number(utility?.toFixed(2))}`];
      return html(
        "div",
        { class: isToMove ? "seat to-move" : "seat" },
        html("span", { class: "piece-of-seat", "aria-hidden": true }, parseSvg(board.pieces[index])),
        html("bdi", {}, name),
        html("span", { class: "note clip" }, clock, isToMove && html("span", { class: "wide" }, " · to move")),
        result && html("span", { class: "note ending" }, ending.filter(Boolean).join(" · "), left_at != null && html("span", { class: "forfeit" }, ` · ${inWords(reason)}`)),
      );
    });
    byId("seats").classList.toggle("many", seats.length > 2);
    byId("seats").replaceChildren(...cards);
  }

  #describeLatest() {
    const { result, frames, plies, seats } = this.#match;
    if (result) return describeEnd(this.#match);
    if (this.#interruption) return "";
    if (this.#person?.legal.length === 1) return `Your move. Only ${shortMoves(this.#person.legal[0])} is legal.`;
    if (this.#person?.legal.length) return "Your move.";
    if (this.#person) return `${seats.length === 2 ? "The" : "An"} agent is thinking…`;
    return frames.length ? "This match is live." : `This match is live, with ${plies} moves that stay hidden until it ends.`;
  }
}
