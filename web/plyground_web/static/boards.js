// Draws any game's position: as a picture if the game has a renderer, or else as text.
import { html, svg } from "./dom.js";
import { checkers, chess, connect4, othello, tictactoe } from "./grids.js";
import { centipede, coins, pig, tree } from "./pictures.js";
import { symbol } from "./seats.js";
import { dilemma, tron } from "./simultaneous.js";

const RENDERERS = new Map(Object.entries({ centipede, checkers, chess, coins, connect4, dilemma, othello, pig, "random-tree": tree, tictactoe, tree, tron }));

const rendererOf = (game) => RENDERERS.get(game.split(":")[0]);

/** In `scene`, `frames` are the positions so far, one for each turn, and `played` the moves. A click calls `choose` with one of `legal`. */
export function drawBoard(container, scene, picked = []) {
  const renderer = rendererOf(scene.game);
  const frame = scene.frames.at(-1);
  const text = frame?.view ?? frame?.rows?.join("\n") ?? "This position cannot be shown.";
  if (!renderer || !(frame?.rows || frame?.state || (frame && renderer.drawsView))) return container.replaceChildren(html("pre", {}, text));
  const { area, parts } = renderer.draw({ ...scene, frame, picked, pick: (squares) => drawBoard(container, scene, squares) });
  container.replaceChildren(svg("svg", { viewBox: area.join(" "), role: "img", "aria-label": text }, parts));
}

export function drawPiece(game, index) {
  const piece = rendererOf(game)?.piece?.(index === 0, 0, 0) ?? symbol(index, 0, 0);
  return svg("svg", { viewBox: "-46 -46 92 92", "aria-hidden": true }, piece);
}

/** The legal moves as buttons, for keyboard users. */
export const moveButtons = (legal, choose) => legal.map((move) => html("button", { type: "button", onclick: () => choose(move) }, move));
