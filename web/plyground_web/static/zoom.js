// Fits an SVG into the frame that scrolls it, and lets a visitor zoom and pan.

const STEP = 1.3;
const LARGEST_FIT = 1.7;
const LARGEST = 3;
const SMALLEST_READABLE = 0.55; // A picture that fits only below this scale opens larger, at up to READABLE.
const READABLE = 0.8;
const SCROLL_BAR_PIXELS = 18;
const PAN_PIXELS = 80;
const ZOOM_KEYS = { "+": "in", "=": "in", "-": "out", 0: "fit" };
const PAN_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Zoom {
  #frame;
  #picture;
  #scale = 1;
  #chosenScale = null; // Null until the visitor zooms. 0 fits the picture, whatever the frame's size.
  #followed = null;

  /** The buttons in `controls` have the values "in", "out" and "fit". */
  constructor(frame, controls) {
    this.#frame = frame;
    this.#picture = frame.firstElementChild;
    const actions = {
      in: () => this.#zoom(this.#scale * STEP),
      out: () => this.#zoom(this.#scale / STEP),
      fit: () => this.#zoom(0),
    };
    controls.addEventListener("click", ({ target }) => actions[target.value]?.());
    document.addEventListener("keydown", (event) => {
      const hasOwnKeys = event.target.closest("input:not([type=range]), select, textarea");
      if (!hasOwnKeys && !event.altKey && !event.ctrlKey && !event.metaKey) actions[ZOOM_KEYS[event.key]]?.();
    });
    frame.addEventListener("wheel", (event) => this.#zoomByWheel(event), { passive: false });
    frame.addEventListener("keydown", (event) => this.#panByKey(event));
    frame.addEventListener("pointerdown", (event) => this.#drag(event));
    this.#resize();
    new ResizeObserver(() => {
      this.#resize();
      this.follow(this.#followed);
    }).observe(frame, { box: "border-box" });
  }

  /** Scrolls a circle of the picture into view, if it is out of it or near an edge. */
  follow(circle) {
    this.#followed = circle;
    if (!circle) return;
    const point = new DOMPoint(circle.cx.baseVal.value, circle.cy.baseVal.value).matrixTransform(this.#picture.getScreenCTM());
    const [middle, { clientWidth, clientHeight }] = [this.#middle, this.#frame];
    const [across, down] = [point.x - middle.x, point.y - middle.y];
    this.#frame.scrollBy(Math.abs(across) > 0.3 * clientWidth ? across : 0, Math.abs(down) > 0.35 * clientHeight ? down : 0);
  }

  get #middle() {
    const { x, y, width, height } = this.#frame.getBoundingClientRect();
    return new DOMPoint(x + width / 2, y + height / 2);
  }

  #resize() {
    const { width, height } = this.#picture.viewBox.baseVal;
    const room = this.#frame.getBoundingClientRect();
    const fit = Math.min(LARGEST_FIT, (room.width - 2) / width, (room.height - 2) / height);
    const fitInHeight = (room.height - SCROLL_BAR_PIXELS) / height;
    const zoomedIn = fitInHeight >= SMALLEST_READABLE ? Math.min(READABLE, fitInHeight) : READABLE;
    const usual = fit >= SMALLEST_READABLE ? fit : zoomedIn;
    this.#scale = Math.max(fit, Math.min(LARGEST, this.#chosenScale ?? usual));
    this.#picture.setAttribute("width", Math.floor(this.#scale * width));
    this.#picture.setAttribute("height", Math.floor(this.#scale * height));
    this.#frame.classList.toggle("zoomed", this.#scale > fit);
  }

  /** Zooms about a point of the window, or else about the middle and towards the followed circle. */
  #zoom(scale, pointer) {
    const centre = pointer ?? this.#middle;
    const wasWhole = !this.#frame.matches(".zoomed");
    const inPicture = centre.matrixTransform(this.#picture.getScreenCTM().inverse());
    this.#chosenScale = scale;
    this.#resize();
    const moved = inPicture.matrixTransform(this.#picture.getScreenCTM());
    this.#frame.scrollBy(moved.x - centre.x, moved.y - centre.y);
    if (wasWhole && !pointer) this.follow(this.#followed);
  }

  /** A pinch on a touchpad also comes as a wheel with Ctrl. */
  #zoomByWheel(event) {
    if (!event.ctrlKey) return;
    event.preventDefault();
    const steps = Math.max(-1, Math.min(1, -event.deltaY / 40));
    this.#zoom(this.#scale * STEP ** steps, new DOMPoint(event.clientX, event.clientY));
  }

  #panByKey(event) {
    if (!event.shiftKey || !PAN_KEYS[event.key]) return;
    event.preventDefault();
    event.stopPropagation(); // The arrow would also step.
    this.#frame.scrollBy(...PAN_KEYS[event.key].map((sign) => sign * PAN_PIXELS));
  }

  /** A finger scrolls the frame by itself, as does a scroll bar. */
  #drag(down) {
    const frame = this.#frame;
    if (down.pointerType !== "mouse" || down.button !== 0 || !this.#picture.contains(down.target)) return;
    const [left, top] = [frame.scrollLeft + down.clientX, frame.scrollTop + down.clientY];
    const dragging = new AbortController();
    const { signal } = dragging;
    addEventListener("pointermove", ({ clientX, clientY }) => frame.scrollTo(left - clientX, top - clientY), { signal });
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => dragging.abort(), { signal });
  }
}
