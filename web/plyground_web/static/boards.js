// Draws any game's position: as a picture if we have one for it, or else as the game's own text.
import { html, svg } from "./dom.js";
import { checkers, chess, connect4, othello, tictactoe } from "./grids.js";
import { centipede, coins, pig, tree, triangle } from "./pictures.js";

const ARTISTS = new Map(Object.entries({ centipede, checkers, chess, coins, connect4, othello, pig, "random-tree": tree, tictactoe, tree }));

const artistOf = (game) => ARTISTS.get(game.split(":")[0]);

/** `frames` are the positions so far, and `played` the moves between them. `choose` gets one of `legal`. */
export function drawBoard(place, scene, picked = []) {
  const [artist, frame] = [artistOf(scene.game), scene.frames.at(-1)];
  const text = frame?.view ?? frame?.rows?.join("\n") ?? "This position cannot be shown.";
  if (!artist || !(frame?.rows || frame?.state)) return place.replaceChildren(html("pre", {}, text));
  const { area, parts } = artist.draw({ ...scene, frame, picked, pick: (squares) => drawBoard(place, scene, squares) });
  place.replaceChildren(svg("svg", { viewBox: area.join(" "), role: "img", "aria-label": text }, parts));
}

export function drawPiece(game, seat) {
  const piece = artistOf(game)?.piece ?? triangle;
  return svg("svg", { viewBox: "-46 -46 92 92", "aria-hidden": true }, piece(seat === "first", 0, 0));
}

/** The same moves as buttons, which a keyboard can reach. */
export const moveButtons = (legal, choose) => legal.map((move) => html("button", { type: "button", onclick: () => choose(move) }, move));
