// The form that starts a person's match.
import { byId, setText } from "./dom.js";
import { callApi } from "./server.js";

const form = document.querySelector("form");
const { game, opponent } = form.elements;

function enableOpponentsForGame() {
  const kinds = game.selectedOptions[0].dataset.opponents.split(" ");
  for (const option of opponent.options) option.disabled = !kinds.includes(option.value);
  if (!kinds.includes(opponent.value)) opponent.value = kinds.at(-1);
}

enableOpponentsForGame();
game.addEventListener("change", enableOpponentsForGame);
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    location.assign(`/play/${(await callApi("play", Object.fromEntries(new FormData(form)))).key}`);
  } catch (error) {
    setText(byId("problem"), error.message);
  }
});
