// The games that are played on a grid. A square is 100 units wide.
import { range, svg } from "./dom.js";

const FILES = "abcdefgh";

export const cross = (x, y, r, kind) => svg("path", { class: kind, d: `M${x - r} ${y - r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}` });

export const circle = (x, y, r, kind) => svg("circle", { class: kind, cx: x, cy: y, r });

export const box = (x, y, width, height, kind, rx = 0) => svg("rect", { class: kind, x, y, width, height, rx });

export const label = (x, y, text, kind) => svg("text", { class: kind, x, y }, String(text));

export const target = (x, y, width, height, name, act) =>
  svg("rect", { class: "target", x, y, width, height, "data-target": name, onclick: act });

const squares = (rows) => rows.flatMap((row, j) => [...row].map((mark, i) => ({ mark, i, j, x: 100 * i + 50, y: 100 * j + 50 })));

const background = (x, y, kind, rx = 0, inset = 0) => box(x - 50 + inset, y - 50 + inset, 100 - 2 * inset, 100 - 2 * inset, kind, rx);

export const connect4 = {
  piece: (isFirst, x, y) => [circle(x, y, 41, isFirst ? "red" : "yellow"), isFirst ? cross(x, y, 13, "emboss") : circle(x, y, 17, "emboss")],
  draw({ frame: { rows }, played, legal, choose }) {
    const [width, height] = [100 * rows[0].length, 100 * rows.length];
    const column = played.at(-1) - 1;
    const top = rows.findIndex((row) => row[column] !== ".");
    return {
      area: [-12, -12, width + 24, height + 64],
      parts: [
        box(-12, -12, width + 24, height + 24, "rack", 22),
        squares(rows).map(({ mark, x, y }) => (mark === "." ? circle(x, y, 41, "hole") : this.piece(mark === "X", x, y))),
        played.length > 0 && circle(100 * column + 50, 100 * top + 50, 44, "last"),
        range(rows[0].length).map((i) => label(100 * i + 50, height + 34, i + 1)),
        legal.map((move) => target(100 * (move - 1), 0, 100, height, move, () => choose(move))),
      ],
    };
  },
};

export const tictactoe = {
  piece: (isFirst, x, y) => (isFirst ? cross(x, y, 24, "stroke-first") : circle(x, y, 27, "stroke-second")),
  draw({ frame: { rows }, played, legal, choose }) {
    const size = rows.length;
    const cells = squares(rows).map(({ mark, i, j, x, y }) => {
      const name = FILES[i] + (size - j);
      return [
        background(x, y, name === played.at(-1) ? "cell trail" : "cell", 10, 4),
        mark !== "." && this.piece(mark === "X", x, y),
        legal.includes(name) && target(x - 50, y - 50, 100, 100, name, () => choose(name)),
      ];
    });
    const names = range(size).map((n) => [label(100 * n + 50, 100 * size + 18, FILES[n]), label(-18, 100 * n + 50, size - n)]);
    return { area: [-36, 0, 100 * size + 72, 100 * size + 36], parts: [cells, names] };
  },
};

export const othello = {
  piece: (isFirst, x, y) => circle(x, y, 40, isFirst ? "black" : "white"),
  draw({ frame: { rows }, played, legal, choose }) {
    const cells = squares(rows).map(({ mark, i, j, x, y }) => {
      const name = FILES[i] + (j + 1);
      return [
        background(x, y, "felt"),
        mark !== "." && this.piece(mark === "X", x, y),
        name === played.at(-1) && circle(x, y, 11, "dot"),
        legal.includes(name) && [target(x - 50, y - 50, 100, 100, name, () => choose(name)), circle(x, y, 12, "hint")],
      ];
    });
    const names = range(8).map((n) => [label(100 * n + 50, -20, FILES[n]), label(-20, 100 * n + 50, n + 1)]);
    const [black, white] = [..."XO"].map((mark) => rows.join("").split(mark).length - 1);
    return { area: [-40, -40, 880, 890], parts: [cells, names, label(400, 828, `black ${black}, white ${white}`)] };
  },
};

export const checkers = {
  piece: (isFirst, x, y) => circle(x, y, 36, isFirst ? "black" : "white"),
  /** A move is made by clicking its squares in turn. `picked` holds the squares clicked so far. */
  draw({ frame: { rows }, played, legal, choose, picked, pick, seat }) {
    const pathOf = (move) => move.split(/[-x]/);
    const following = (start) => legal.filter((move) => start.every((square, n) => pathOf(move)[n] === square));
    const next = new Set(following(picked).map((move) => pathOf(move)[picked.length]));
    const click = (square) => {
      const path = next.has(square) ? [...picked, square] : [square];
      const [move, ...others] = following(path);
      if (path.length > 1 && !others.length) choose(move);
      else pick(path);
    };
    // Black starts at the top, and a person's own pieces should be at the bottom.
    const flipped = (at) => (seat === "first" ? 800 - at : at);
    const cells = squares(rows).map(({ mark, i, j, ...centre }) => {
      const [x, y, name] = [flipped(centre.x), flipped(centre.y), String(4 * j + Math.floor(i / 2) + 1)];
      if ((i + j) % 2 === 0) return background(x, y, "light-square");
      return [
        background(x, y, pathOf(played.at(-1) ?? "").includes(name) ? "dark-square trail" : "dark-square"),
        label(x - 47, y - 39, name, "square-number"),
        mark !== "." && this.piece("xX".includes(mark), x, y),
        "XO".includes(mark) && svg("path", { class: "crown", d: `M${x - 19} ${y + 14}l-4-27 14 11 9-17 9 17 14-11-4 27z` }),
        (next.has(name) || following([name]).length > 0) && target(x - 50, y - 50, 100, 100, name, () => click(name)),
        picked.includes(name) ? circle(x, y, 42, "picked") : next.has(name) && circle(x + 36, y + 36, 10, "hint"),
      ];
    });
    return { area: [0, 0, 800, 800], parts: cells };
  },
};

const FIGURINES = { k: "♚", q: "♛", r: "♜", b: "♝", n: "♞", p: "♟" };

export const chess = {
  piece: (isFirst, x, y, kind = "k") => label(x, y, `${FIGURINES[kind]}\ufe0e`, isFirst ? "figurine of-white" : "figurine of-black"),
  /** A move is two clicks. A pawn then becomes a queen: the buttons offer the other pieces. */
  draw({ frame: { rows }, played, legal, choose, picked: [from], pick, seat }) {
    const moveTo = (square) => [from + square, `${from}${square}q`].find((move) => legal.includes(move));
    const flipped = (at) => (seat === "second" ? 800 - at : at);
    const last = played.at(-1) ?? "";
    const cells = squares(rows).map(({ mark, i, j, ...centre }) => {
      const [x, y, name] = [flipped(centre.x), flipped(centre.y), FILES[i] + (8 - j)];
      const click = () => (moveTo(name) ? choose(moveTo(name)) : pick([name]));
      const isTrail = [last.slice(0, 2), last.slice(2, 4)].includes(name);
      return [
        background(x, y, isTrail ? "dark-square trail" : (i + j) % 2 ? "dark-square" : "light-square"),
        mark !== "." && this.piece(mark === mark.toUpperCase(), x, y, mark.toLowerCase()),
        (moveTo(name) || legal.some((move) => move.startsWith(name))) && target(x - 50, y - 50, 100, 100, name, click),
        name === from ? circle(x, y, 44, "picked") : moveTo(name) && circle(x, y, 12, "hint"),
      ];
    });
    const names = range(8).map((n) => [label(flipped(100 * n + 50), 820, FILES[n]), label(-20, flipped(100 * n + 50), 8 - n)]);
    return { area: [-40, 0, 880, 840], parts: [cells, names] };
  },
};
