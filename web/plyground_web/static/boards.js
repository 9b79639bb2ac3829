// Draws any game's position: as a picture if the game has a renderer, or else as text.
import { html, svg } from "./dom.js";
import { checkers, chess, connect4, othello, tictactoe } from "./grids.js";
import { centipede, coins, pig, tree, triangle } from "./pictures.js";

const RENDERERS = new Map(Object.entries({ centipede, checkers, chess, coins, connect4, othello, pig, "random-tree": tree, tictactoe, tree }));

const rendererOf = (game) => RENDERERS.get(game.split(":")[0]);

/** In `scene`, `frames` are the positions so far and `played` the moves between them. A click calls `choose` with one of `legal`. */
export function drawBoard(container, scene, picked = []) {
  const renderer = rendererOf(scene.game);
  const frame = scene.frames.at(-1);
  const text = frame?.view ?? frame?.rows?.join("\n") ?? "This position cannot be shown.";
  if (!renderer || !(frame?.rows || frame?.state)) return container.replaceChildren(html("pre", {}, text));
  const { area, parts } = renderer.draw({ ...scene, frame, picked, pick: (squares) => drawBoard(container, scene, squares) });
  container.replaceChildren(svg("svg", { viewBox: area.join(" "), role: "img", "aria-label": text }, parts));
}

export function drawPiece(game, seat) {
  const piece = rendererOf(game)?.piece ?? triangle;
  return svg("svg", { viewBox: "-46 -46 92 92", "aria-hidden": true }, piece(seat === "first", 0, 0));
}

/** The legal moves as buttons, for keyboard users. */
export const moveButtons = (legal, choose) => legal.map((move) => html("button", { type: "button", onclick: () => choose(move) }, move));
