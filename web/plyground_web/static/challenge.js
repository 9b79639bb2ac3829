// The form that starts a person's match.
import { byId, setText } from "./dom.js";
import { ask } from "./server.js";

const form = document.querySelector("form");
const { game, opponent } = form.elements;

function offerThoseThatPlay() {
  const able = game.selectedOptions[0].dataset.opponents.split(" ");
  for (const option of opponent.options) option.disabled = !able.includes(option.value);
  if (!able.includes(opponent.value)) opponent.value = able.at(-1);
}

offerThoseThatPlay();
game.addEventListener("change", offerThoseThatPlay);
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    location.assign(`/play/${(await ask("play", Object.fromEntries(new FormData(form)))).key}`);
  } catch (error) {
    setText(byId("problem"), error.message);
  }
});
