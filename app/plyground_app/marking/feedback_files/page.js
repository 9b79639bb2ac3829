// Adds buttons and keys to each replay. Without this, a page shows each last board and the moves.
"use strict";

const HINT = "Step through a match with its buttons, its moves or the arrow keys. Your agent's moves are bold.";

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Returns every board of a replay as lines, by taking back one turn at a time from the last. */
function boardsOf({ last, undoings }) {
  const boards = [last];
  for (const changed of undoings) {
    boards.unshift(Object.assign([...boards[0]], changed).filter((line) => line !== null));
  }
  return boards;
}

/** Each group in the picture is shown for a range of plies. */
function showPly(board, ply) {
  for (const group of board.querySelectorAll("[data-from]")) {
    group.setAttribute("display", group.dataset.from <= ply && ply < group.dataset.until ? "inline" : "none");
  }
}

class Replay {
  constructor(root) {
    const data = JSON.parse(root.dataset.replay);
    this.plies = data.plies; // Those of each step, if there is a picture.
    this.boards = data.plies ? null : boardsOf(data);
    this.movers = data.moversOf.map((indexes) => indexes.map((index) => data.movers[index]));
    this.last = data.moversOf.length;
    this.board = root.querySelector(".board");
    this.list = root.querySelector("ol");
    this.items = [...this.list.children];
    this.caption = element("output", {});
    this.slider = element("input", { type: "range", max: this.last, ariaLabel: "Move" });

    this.slider.addEventListener("input", () => this.show(this.slider.valueAsNumber));
    this.items.forEach((item, index) => item.addEventListener("click", () => this.show(index + 1)));
    this.addControls(root);
    this.show(this.last);
  }

  addControls(root) {
    const actions = [
      { sign: "«", name: "First", key: "Home", target: () => 0 },
      { sign: "‹", name: "Back", key: "ArrowLeft", target: () => this.step - 1 },
      { sign: "›", name: "Forward", key: "ArrowRight", target: () => this.step + 1 },
      { sign: "»", name: "Last", key: "End", target: () => this.last },
    ];
    const buttons = actions.map(({ sign, name, target }) => element("button", { ariaLabel: name, onclick: () => this.show(target()) }, sign));
    // The controls are above the board, so that they stay in place when a view changes its height.
    this.board.before(element("div", { className: "controls" }, ...buttons, this.slider));
    this.board.after(this.caption);
    root.tabIndex = -1; // A click anywhere in the replay gives it the keys.
    root.closest("details").addEventListener("keydown", (event) => {
      const action = actions.find(({ key }) => key === event.key);
      if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      this.show(action.target());
    });
  }

  show(step) {
    this.step = Math.max(0, Math.min(this.last, step));
    if (this.plies) showPly(this.board, this.plies[this.step]);
    else this.board.replaceChildren(this.boards[this.step].join("\n"));
    this.slider.value = this.step;
    this.caption.value = this.describe();

    const current = this.items[this.step - 1];
    this.list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    current?.setAttribute("aria-current", "step");
    this.list.scrollTop = (current?.offsetTop ?? 0) - this.list.clientHeight / 2;
  }

  describe() {
    const leftOut = this.list.start - 1;
    if (this.step === 0) return leftOut ? `After move ${leftOut}.` : "The start.";
    const moves = [...this.items[this.step - 1].querySelectorAll("code")];
    const clauses = moves.map((move, index) => `${this.movers[this.step - 1][index]} played ${move.textContent}`);
    return `Move ${leftOut + this.step} of ${leftOut + this.last}: ${clauses.join(", and ") || "your agent did not see it"}.`;
  }
}

for (const root of document.querySelectorAll("[data-replay]")) {
  const replay = new Replay(root);
  // A list cannot scroll to its current move while it is hidden.
  root.closest("details").addEventListener("toggle", () => replay.show(replay.step));
}
document.getElementById("hint")?.replaceChildren(HINT);
