// The games in which the seats move at once.
import { range, svg } from "./dom.js";
import { box, circle, cross, label, target } from "./grids.js";
import { SEATS, symbol } from "./seats.js";

const DIRECTIONS = { up: [0, -100], right: [100, 0], down: [0, 100], left: [-100, 0] };
const ROUNDS_IN_A_ROW = 10;
const ROWS_OF_ROUNDS = 3;

/** The centre of the square that a seat's light cycle is on. */
function cycleOf({ rows }, index) {
  const cell = rows.join("").indexOf("ABCD"[index]);
  return [100 * (cell % rows.length) + 50, 100 * Math.floor(cell / rows.length) + 50];
}

export const tron = {
  /** A trail is a line that carries its seat's symbol. A cycle that has crashed is crossed out. */
  draw({ frame, frames, parameters: { seats, size }, legal, choose, seat }) {
    const side = 100 * size;
    const lines = range(size + 1).map((n) => `M${100 * n} 0v${side}M0 ${100 * n}h${side}`);
    const cycles = range(seats).map((index) => {
      const points = [...new Set(frames.map((each) => cycleOf(each, index).join(",")))];
      const [x, y] = cycleOf(frame, index);
      const hasCrashed = points.length < frames.length;
      return [
        svg("polyline", { class: `wall fill-${SEATS[index]}`, points: points.join(" ") }),
        points.slice(0, -1).map((point) => symbol(index, ...point.split(","), 14, "hole")),
        circle(x, y, 45, `cycle fill-${SEATS[index]}`),
        symbol(index, x, y, 25, hasCrashed ? "hole wreck" : "hole"),
        hasCrashed && [cross(x, y, 32, "crash-edge"), cross(x, y, 32, "crash")],
      ];
    });
    const steps = legal.filter((move) => DIRECTIONS[move]).map((move) => {
      const [x, y] = cycleOf(frame, SEATS.indexOf(seat)).map((at, axis) => at + DIRECTIONS[move][axis]);
      return [target(x - 50, y - 50, 100, 100, move, () => choose(move)), circle(x, y, 16, "hint")];
    });
    return { area: [-6, -6, side + 12, side + 12], parts: [box(0, 0, side, side, "cell"), svg("path", { class: "lattice", d: lines.join("") }), cycles, steps] };
  },
};

export const dilemma = {
  drawsView: true, // With noise, a person who is playing is sent nothing else.
  /** Draws each seat's payoff, and the latest rounds. With noise, a round is three moves: two choices, and chance's. */
  draw({ frame, parameters: { rounds, noise }, played }) {
    const seats = [...frame.view.matchAll(/^\w+ +(\d+) ?([CD]*)$/gm)].slice(0, 2).map(([, payoff, moves]) => ({ payoff, moves }));
    const done = seats[0].moves.length;
    const rows = Math.min(ROWS_OF_ROUNDS, Math.ceil(rounds / ROUNDS_IN_A_ROW));
    const from = ROUNDS_IN_A_ROW * Math.max(0, Math.ceil(done / ROUNDS_IN_A_ROW) - rows);
    const cells = range(Math.min(rounds - from, rows * ROUNDS_IN_A_ROW)).map((n) => {
      const [round, column] = [from + n, n % ROUNDS_IN_A_ROW];
      const [x, top] = [100 + 70 * column, 130 + 175 * Math.floor(n / ROUNDS_IN_A_ROW)];
      const moves = seats.map(({ moves }, index) => {
        const [y, move] = [top + 48 + 62 * index, moves[round]];
        const isFlipped = noise > 0 && move && (played[3 * round + index] ?? move) !== move;
        return [
          column === 0 && symbol(index, 30, y, 16),
          box(x - 31, y - 28, 62, 56, { C: "cooperated", D: "defected" }[move] ?? "gone", 8),
          move && label(x, y, isFlipped ? `${move}*` : move, move === "D" ? "choice inverse" : "choice"),
        ];
      });
      return [label(x, top, round + 1), moves];
    });
    const payoffs = seats.map(({ payoff }, index) => [symbol(index, 100 + 490 * index, 50, 24), label(140 + 490 * index, 50, payoff, "big left")]);
    const key = `C cooperates, D defects${noise > 0 && played.length ? ", * changed by noise" : ""}`;
    const height = 130 + 175 * rows;
    return { area: [0, 0, 800, height + 20], parts: [payoffs, label(400, 50, `${done} of ${rounds} rounds`), cells, label(400, height, key)] };
  },
};
