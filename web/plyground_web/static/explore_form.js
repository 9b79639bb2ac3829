// The explorer's form. Each search is a page of its own, whose address holds the form's fields.
import { byId } from "./dom.js";

const KEPT_FOR_ANOTHER_GAME = ["game", "tree", "algorithm", "order"];

const form = document.querySelector("form.question");
const gameField = form.elements.game;
const shownGame = gameField.querySelector("[selected]").value;

form.addEventListener("submit", (event) => {
  event.preventDefault();
  search();
});
// A browser that goes back may restore the form as it was left, which is not what the page shows.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) form.reset();
});
watchGame();
if (byId("typed")) watchTree(byId("typed"), byId("copy"));

export function searchAfter(moves, fragment) {
  form.elements.moves.value = moves.join(" ");
  search(fragment);
}

function search(fragment = "") {
  if (byId("typed")?.reportValidity() === false) return;
  const isKept = (name) => gameField.value === shownGame || KEPT_FOR_ANOTHER_GAME.includes(name);
  const fields = [...new FormData(form)].filter(([name, value]) => value && isKept(name));
  location.assign(`?${new URLSearchParams(fields)}${fragment}`);
}

/** A game that is picked with a pointer is shown at once. Keys pass over other games on the way, so they wait for Search. */
function watchGame() {
  let isByKeys = false;
  gameField.addEventListener("keydown", () => (isByKeys = true));
  gameField.addEventListener("pointerdown", () => (isByKeys = false));
  gameField.addEventListener("change", () => {
    if (isByKeys) form.classList.toggle("other-game", gameField.value !== shownGame && form.checkValidity());
    else search();
  });
  form.addEventListener("reset", () => form.classList.remove("other-game"));
}

function watchTree(box, copy) {
  const limit = Number(box.dataset.limit);
  const asLoaded = [...copy.childNodes];
  box.addEventListener("input", () => {
    copy.textContent = box.value;
    const length = [...box.value].length;
    box.setCustomValidity(length > limit ? `A tree may have ${limit.toLocaleString("en")} characters here, and this has ${length.toLocaleString("en")}.` : "");
  });
  box.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
  });
  form.addEventListener("reset", () => {
    copy.replaceChildren(...asLoaded);
    box.setCustomValidity("");
  });

  const mark = copy.querySelector("mark");
  if (!mark) return;
  const place = mark.previousSibling?.length ?? 0;
  box.setSelectionRange(place, place);
  box.focus({ preventScroll: true });
  mark.scrollIntoView({ block: "nearest" });
}
