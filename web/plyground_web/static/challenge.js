// The form that starts a person's match.
import { byId, setText } from "./dom.js";
import { callApi } from "./server.js";

const form = document.querySelector("form");
const { game, opponent, seat } = form.elements;

function enableOptionsForGame() {
  const seats = Number(game.selectedOptions[0].dataset.seats);
  for (const option of seat.options) option.hidden = option.disabled = option.index >= seats;
  if (seat.selectedIndex >= seats) seat.selectedIndex = 0;
  const kinds = game.selectedOptions[0].dataset.opponents.split(" ");
  for (const option of opponent.options) option.disabled = !kinds.includes(option.value);
  if (!kinds.includes(opponent.value)) opponent.value = kinds.at(-1);
}

enableOptionsForGame();
addEventListener("pageshow", enableOptionsForGame); // Back restores the game that was chosen.
game.addEventListener("change", enableOptionsForGame);
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    location.assign(`/play/${(await callApi("play", Object.fromEntries(new FormData(form)))).key}`);
  } catch (error) {
    setText(byId("problem"), error.message);
  }
});
