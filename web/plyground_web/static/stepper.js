// The buttons, slider and keys that step through a match or a search.
import { updateAddress } from "./address.js";

const KEYS = { ArrowLeft: "back", ArrowRight: "forward", Home: "first", End: "last", " ": "play" };

export class Stepper {
  step = 0;
  last = 0;
  #root = document.querySelector(".stepper");
  #slider = this.#root.querySelector("input");
  #timer = null;
  #show;
  #parameter;
  #usualStep;

  /** The step is kept in the address, as the query's `parameter`. Without one there, a page opens at its `usualStep`. */
  constructor(show, milliseconds, parameter, usualStep = () => 0) {
    this.#show = show;
    this.#parameter = parameter;
    this.#usualStep = usualStep;
    const actions = {
      first: () => this.jump(0),
      back: () => this.jump(this.step - 1),
      forward: () => this.jump(this.step + 1),
      last: () => this.jump(this.last),
      play: () => (this.#timer ? this.#pause() : this.#play(milliseconds)),
    };
    this.#root.addEventListener("click", ({ target }) => actions[target.closest("button")?.dataset.go]?.());
    // A button that kept the focus after a click would take Space. This runs before the button's own listener.
    document.addEventListener("click", ({ target, detail }) => detail > 0 && target.closest("button")?.blur(), true);
    this.#slider.addEventListener("input", () => this.jump(this.#slider.valueAsNumber));
    document.addEventListener("keydown", (event) => {
      const hasOwnKeys = event.target.closest(event.key === " " ? "button, summary, input:not([type=range]), select, textarea" : "input, select, textarea");
      if (!KEYS[event.key] || hasOwnKeys || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      actions[KEYS[event.key]]();
    });
  }

  /** The step that the page opens at. */
  get linkedStep() {
    const linked = parseInt(new URLSearchParams(location.search).get(this.#parameter));
    return Number.isNaN(linked) ? this.#usualStep() : linked;
  }

  jump(step) {
    this.#pause();
    this.go(step);
  }

  go(step) {
    this.step = Math.max(0, Math.min(this.last, step));
    this.#slider.max = this.last;
    this.#slider.value = this.step;
    this.#root.querySelector("output").value = `${this.step} / ${this.last}`;
    this.#show(this.step);
    updateAddress(({ searchParams }) => {
      if (this.step === this.#usualStep()) searchParams.delete(this.#parameter);
      else searchParams.set(this.#parameter, this.step);
    });
  }

  #play(milliseconds) {
    this.#setTimer(
      setInterval(() => {
        this.go(this.step + 1);
        if (this.step === this.last) this.#pause();
      }, milliseconds),
    );
    if (this.step === this.last) this.go(0);
  }

  #pause() {
    clearInterval(this.#timer);
    this.#setTimer(null);
  }

  #setTimer(timer) {
    this.#timer = timer;
    this.#root.querySelector('[data-go="play"]').ariaPressed = timer !== null;
  }
}
