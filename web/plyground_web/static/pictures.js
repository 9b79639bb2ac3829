// The games that have no grid, each drawn from its state as docs/games.md gives it.
import { range, svg } from "./dom.js";
import { box, circle, label, target } from "./grids.js";
import { SEATS, symbol } from "./seats.js";

const PIPS = { 1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };

const branch = (x1, y1, x2, y2, isTaken) => svg("line", { class: isTaken ? "branch taken" : "branch", x1, y1, x2, y2 });

export const coins = {
  draw({ frame, parameters: { n }, legal, choose }) {
    const left = parseInt(frame.state);
    const across = Math.max(7, Math.ceil(Math.sqrt(1.6 * n)));
    const height = 100 * Math.ceil(n / across);
    const pile = range(n).map((index) => {
      const [x, y, taking] = [100 * (index % across), 100 * Math.floor(index / across), String(left - index)];
      return [circle(x + 50, y + 50, 40, index < left ? "coin" : "gone"), legal.includes(taking) && target(x, y, 100, 100, taking, () => choose(taking))];
    });
    return { area: [0, 0, 100 * across, height + 90], parts: [pile, label(50 * across, height + 50, `${left} left`, "big")] };
  },
};

export const pig = {
  /** Draws a track for each seat. More than four tracks are in two columns. */
  draw({ frame, parameters: { goal, seats }, played }) {
    const words = frame.state.split(" ");
    const [stake, onTurn] = words.slice(seats);
    const columns = seats > 4 ? 2 : 1;
    const [rows, width] = [Math.ceil(seats / columns), columns === 1 ? 600 : 380];
    const length = (points) => width * Math.min(1, points / goal);
    const tracks = words.slice(0, seats).map((banked, index) => {
      const [seat, x, y] = [SEATS[index], (width + 100) * (index % columns), 60 + 120 * Math.floor(index / columns)];
      const risked = seat === onTurn ? Number(stake) : 0;
      return [
        symbol(index, x + 52, y + 22, 24),
        box(x + 90, y, width, 44, "track", 8),
        box(x + 90, y, length(Number(banked) + risked), 44, `fill-${seat} at-stake`, 8),
        box(x + 90, y, length(banked), 44, `fill-${seat}`, 8),
        label(x + 90, y - 30, risked ? `${banked} + ${risked} at stake` : banked, "big left"),
      ];
    });
    const right = (width + 100) * columns;
    const [left, top] = [right / 2 - 30, 120 * rows + 30];
    const pips = (PIPS[played.at(-1)] ?? []).map((n) => circle(left + 30 + 40 * (n % 3), top + 30 + 40 * Math.floor(n / 3), 12, "pip"));
    const die = [box(left, top, 140, 140, pips.length ? "die" : "gone", 22), pips];
    return { area: [0, 0, right, top + 150], parts: [tracks, label(right - 10, top, `goal ${goal}`, "right"), die] };
  },
};

export const centipede = {
  /** Draws six decision nodes, around the current one. */
  draw({ frame, parameters: { length } }) {
    const [passes, wasTaken] = [parseInt(frame.state), frame.state.endsWith("taken")];
    const from = Math.max(0, Math.min(passes - 2, length - 5));
    const legs = range(Math.min(6, length + 1)).map((index) => {
      const [n, x] = [from + index, 70 + 130 * index];
      const shares = n % 2 ? [n, n + 2] : [n + 2, n];
      const isEnd = n === passes && (wasTaken || n === length);
      return [
        n < length && [branch(x, 80, x + 130, 80, n < passes), label(x + 65, 50, "pass")],
        branch(x, 80, x, 210, isEnd),
        n < length && label(x + 8, 165, "take", "left"),
        n === passes && circle(x, 80, 40, "node"),
        symbol(n % 2, x, 80, 22),
        label(x, 245, shares.join(", "), isEnd ? "big" : ""),
      ];
    });
    return { area: [0, 0, 800, 330], parts: [legs, label(400, 310, "Each leg shows the first seat’s share, and the second’s.")] };
  },
};

export const tree = {
  /** Draws the last few nodes on the path from the root, with the branch that was taken at each. */
  draw({ frames, played, legal, choose }) {
    const shown = frames.slice(-4);
    const width = Math.max(800, 70 * Math.max(...shown.map((frame) => frame.legal.length)));
    const [lines, nodes] = [[], []];
    let x = width / 2;
    shown.forEach((frame, level) => {
      const [y, from, taken] = [50 + 130 * level, x, played[frames.length - shown.length + level]];
      frame.legal.forEach((move, index) => {
        const to = (width * (index + 0.5)) / frame.legal.length;
        lines.push(branch(from, y, to, y + 130, move === taken));
        nodes.push(move !== taken && circle(to, y + 130, 14, "node"), label(to + 30, y + 130, move, "left"));
        if (move === taken) x = to;
        if (taken === undefined && legal.includes(move)) nodes.push(target(to - 35, y + 95, 70, 70, move, () => choose(move)));
      });
      if (SEATS.includes(frame.mover)) nodes.push(symbol(SEATS.indexOf(frame.mover), from, y, 22));
      else nodes.push(frame.mover === "chance" ? circle(from, y, 22, "die") : box(from - 22, y - 22, 44, 44, "die", 6));
    });
    const height = Math.max(440, 130 * shown.length + 150);
    return { area: [0, 0, width, height], parts: [lines, nodes, label(width / 2, height - 30, frames.at(-1).view)] };
  },
};
