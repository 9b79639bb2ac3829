// Shows a board that the server has drawn, at any ply, and turns clicks on it into moves.
import { shortMoves } from "./commentary.js";
import { html, refill, showStep } from "./dom.js";

const MOST_HINTS = 40; // More dots than this would only clutter a board.
const FAILED = "This game’s picture has a fault. Run plyground check on its rules to look for it.";

export const parseSvg = (markup) => new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;

export class Board {
  #container;
  #buttons;
  #drawn;
  #svg;
  #text;
  #betterMove;

  /** The board is drawn in `container`, and the legal moves are listed in `buttons`. */
  constructor(container, buttons) {
    this.#container = container;
    this.#buttons = buttons;
  }

  /** `drawn` is a Board of the server's. */
  load(drawn) {
    this.#drawn = drawn;
    this.#svg = drawn.markup ? parseSvg(drawn.markup) : null;
    this.#text = html("pre", { tabindex: 0, hidden: Boolean(this.#svg) && !drawn.needs_view });
    this.#container.replaceChildren(this.#svg ?? "", this.#text, drawn.has_failed ? html("p", { class: "note" }, FAILED) : "");
  }

  /** `frame` has the position as text. `better` is the markup of a better move than the last one. */
  show(ply, frame, better) {
    const text = frame?.view ?? frame?.rows?.join("\n") ?? "This position cannot be shown.";
    this.#text.textContent = text;
    if (!this.#svg) return;
    this.#svg.role = "img";
    this.#svg.ariaLabel = text;
    showStep(this.#svg, ply);
    this.#betterMove?.remove();
    this.#betterMove = better ? this.#svg.appendChild(parseSvg(better)) : null;
  }

  /** Offers the `legal` moves, as buttons and on the board. `picked` has the cells clicked so far. */
  offer(legal, choose, picked = []) {
    const pathOf = (move) => this.#drawn.clicks[move] ?? [];
    const following = (cells) => legal.filter((move) => cells.every((cell, index) => pathOf(move)[index] === cell));
    const next = new Set(following(picked).map((move) => pathOf(move)[picked.length]));
    // A move such as a pass has only its button, so that comes first.
    const listed = following(picked).toSorted((one, other) => Math.sign(pathOf(one).length) - Math.sign(pathOf(other).length));
    refill(this.#buttons, listed.map((move) => html("button", { type: "button", onclick: () => choose(move) }, shortMoves(move))));
    this.#svg?.querySelector(".targets")?.remove();
    if (!legal.length || !this.#drawn.targets) return;

    const click = (cell) => {
      if (cell === picked.at(-1)) return this.offer(legal, choose); // A second click lets go.
      const endingHere = following(picked).filter((move) => pathOf(move).at(-1) === cell);
      if (picked.length && !next.has(cell) && endingHere.length === 1) return choose(endingHere[0]);
      const cells = next.has(cell) ? [...picked, cell] : [cell];
      const [move, ...others] = following(cells);
      if (!move) return this.offer(legal, choose);
      if (!others.length && cells.length >= Math.min(2, pathOf(move).length)) return choose(move);
      this.offer(legal, choose, cells);
      // Moves that differ in more than their cells, as promotions do, are told apart by their buttons.
      if (following(cells).every((each) => pathOf(each).length === cells.length)) this.#buttons.firstChild.focus();
    };
    const targets = parseSvg(this.#drawn.targets);
    targets.classList.add("targets");
    for (const target of targets.children) {
      const cell = target.dataset.target;
      target.classList.toggle("picked", picked.includes(cell));
      target.classList.toggle("next", next.has(cell) && next.size <= MOST_HINTS);
      target.addEventListener("click", () => click(cell));
    }
    this.#svg.append(targets);
  }
}
