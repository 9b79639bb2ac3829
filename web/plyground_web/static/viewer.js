// A match on its board, with its clocks, moves and graph: stored, live, or a person's own.
import { drawBoard, drawPiece, moveButtons } from "./boards.js";
import { byId, html, refill, setText } from "./dom.js";
import { drawGraph } from "./graph.js";
import { Stepper } from "./stepper.js";

const SEATS = ["first", "second"];
const MARKS = { inaccuracy: "?!", mistake: "?", blunder: "??" };
const AUTOPLAY_MILLISECONDS = 700;

const duration = (seconds) => (seconds < 1 ? `${Number((1000 * seconds).toPrecision(3))} ms` : `${seconds.toFixed(1)} s`);

export class Viewer {
  #stepper = new Stepper((ply) => this.#show(ply), AUTOPLAY_MILLISECONDS);
  #grades = new Map();
  #match;
  #person;
  #graph;
  #thinkingSince;

  constructor() {
    setInterval(() => this.#isWaiting() && this.#showSeats(), 200);
  }

  /** For a match that a person plays, `person` has their `seat`, their `legal` moves, and `choose`. */
  load(match, person) {
    const showsLatest = person || this.#stepper.step === this.#stepper.last;
    [this.#match, this.#person] = [match, person];
    this.#thinkingSince = performance.now() - 1000 * match.clocks.thinking;
    this.#stepper.last = match.moves.length;
    this.#listMoves(showsLatest ? match.moves.length : this.#stepper.step);
  }

  annotate(review) {
    this.#grades = new Map(review.moves.map((graded) => [graded.ply, graded]));
    const turningPoint = this.#grades.get(review.turning_point);
    const finding = turningPoint ? `${turningPoint.exact ? "The" : "By estimate, the"} result turned at move ${turningPoint.ply}.` : "No single move turned the result.";
    setText(byId("review-summary"), `${finding} ?? is a blunder, ? a mistake and ?! an inaccuracy, as judged by ${review.search}.`);
    this.#listMoves(this.#stepper.step);
  }

  jump(ply) {
    this.#stepper.jump(ply);
  }

  #listMoves(shown) {
    const { moves, move_details, opening_plies } = this.#match;
    const items = moves.map((text, index) => {
      const ply = index + 1;
      const grade = this.#grades.get(ply)?.grade;
      const kind = ply <= opening_plies || !move_details[index].seat ? "automatic" : grade;
      const attributes = { type: "button", class: kind, title: grade, onclick: () => this.jump(ply) };
      return html("li", {}, html("button", attributes, html("small", {}, `${ply}.`), text.startsWith("fen:") ? "set-up" : text, MARKS[grade] && ` ${MARKS[grade]}`));
    });
    refill(byId("moves"), items.length ? items : [html("li", { class: "quiet" }, "None to show.")]);
    const blunders = [...this.#grades.values()].filter(({ grade }) => grade === "blunder").map(({ ply }) => ply);
    this.#graph = drawGraph(this.#match, blunders, (ply) => this.jump(ply));
    byId("values").hidden = !this.#graph;
    byId("values").lastElementChild.replaceChildren(...(this.#graph?.parts ?? []));
    this.#stepper.go(shown);
  }

  #show(ply) {
    const { game, parameters, frames, moves } = this.#match;
    const { seat, choose } = this.#person ?? {};
    const legal = (ply === moves.length && this.#person?.legal) || [];
    const played = moves.slice(0, ply);
    drawBoard(byId("board"), { game, parameters, frames: frames.slice(0, ply + 1), played, legal, choose, seat });
    refill(byId("choices"), moveButtons(legal, choose));
    byId("choices").classList.toggle("kept", Boolean(seat) && !this.#match.result);
    setText(byId("status"), [this.#describeMove(ply), ply === moves.length && this.#describeEnd()].filter(Boolean).join(" "));
    this.#showSeats();
    this.#graph?.moveCursor(ply);

    const list = byId("moves");
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const current = list.children[ply - 1]?.firstChild;
    current?.setAttribute("aria-current", "step");
    if (current && Math.abs(current.offsetTop - list.scrollTop - list.clientHeight / 2) > list.clientHeight / 2 - 30) {
      list.scrollTop = current.offsetTop - list.clientHeight / 2;
    }
  }

  #isWaiting() {
    return this.#match && !this.#match.result && this.#stepper.step === this.#stepper.last;
  }

  #showSeats() {
    const { game, clocks, frames, moves, move_details, opening_plies, result, reason } = this.#match;
    const ply = this.#stepper.step;
    const seats = SEATS.map((seat) => {
      const isToMove = frames[ply]?.mover === seat && !(result && ply === moves.length);
      const own = move_details.slice(opening_plies, ply).filter((move) => move.seat === seat);
      const thinking = isToMove && this.#isWaiting() ? (performance.now() - this.#thinkingSince) / 1000 : 0;
      const used = own.reduce((sum, move) => sum + move.seconds, thinking);
      const left = Math.max(0, clocks.match + clocks.increment * own.length - used);
      const hasRunOut = reason === "timeout" && ply === moves.length && result === (seat === "first" ? "0-1" : "1-0");
      const clock = hasRunOut ? "out of time" : clocks.match ? `${duration(left)} left` : `${duration(used)} used`;
      return html(
        "div",
        { class: isToMove ? "seat to-move" : "seat" },
        drawPiece(game, seat),
        html("bdi", { class: "clip" }, this.#match[`${seat}_name`]),
        html("span", { class: "note clip" }, clock, isToMove && " · to move"),
      );
    });
    byId("seats").replaceChildren(...seats);
  }

  #nameOf(seat) {
    return `\u2068${this.#match[`${seat}_name`]}\u2069`; // Isolated, so that a right-to-left name cannot reorder the sentence.
  }

  #describeMove(ply) {
    const text = this.#match.moves[ply - 1];
    const move = this.#match.move_details[ply - 1];
    const graded = this.#grades.get(ply);
    if (!move) return this.#match.moves.length > 0 && "The start. Step with ← and →, or press Space.";
    if (ply <= this.#match.opening_plies) return `The opening played ${text}.`;
    if (!move.seat) return `Chance played ${text}.`;
    const search = [duration(move.seconds), move.depth && `depth ${move.depth}`, move.value != null && `value ${move.value.toFixed(2)}`];
    const grade = MARKS[graded?.grade] && ` ${graded.exact ? "Grade" : "Estimated grade"}: ${graded.grade}; ${graded.best_move} was best.`;
    return `${this.#nameOf(move.seat)} played ${text} (${search.filter(Boolean).join(", ")}).${grade || ""}`;
  }

  #describeEnd() {
    const { result, reason, detail, frames, plies } = this.#match;
    if (result) {
      const outcome = { "1-0": `${this.#nameOf("first")} won`, "0-1": `${this.#nameOf("second")} won`, "0-0": "Both forfeited" };
      return `${outcome[result] ?? "A draw"}${reason === "rules" ? "" : ` (${reason.replace("_", " ")})`}. ${detail}`;
    }
    if (this.#person) return this.#person.legal.length ? "Your move." : "The agent is thinking…";
    return frames.length ? "This match is live." : `This match is live, with ${plies} moves that stay hidden until it ends.`;
  }
}
