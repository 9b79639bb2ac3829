// Saves a board, a tree or a chart as an SVG or a PNG file, looking as it does on the screen.
import { byId, html, svg } from "./dom.js";

const SHAPES = "rect, circle, ellipse, line, polyline, polygon, path, text";
const LENGTHS = ["x", "y", "dx", "dy", "x1", "y1", "x2", "y2", "cx", "cy", "r", "rx", "ry", "width", "height"];
const STROKE_STYLES = ["stroke-width", "stroke-dasharray", "stroke-linecap", "stroke-linejoin", "paint-order"];
const TEXT_STYLES = ["font-family", "font-size", "font-weight", "font-style", "text-anchor", "dominant-baseline"];
const PADDING = 12;
const PNG_SCALE = 3;
const LARGEST_PNG_SIDE = 8000; // Browsers cannot draw a much larger canvas.

const palette = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".save button")) return;
  const { picture, name } = target.closest(".save").dataset;
  const drawing = drawingOf(byId(picture));
  if (!drawing) return;
  const file = target.value === "png" ? await asPng(drawing) : new Blob([markupOf(drawing)], { type: "image/svg+xml" });
  const stem = name.replace("STEP", document.querySelector(".stepper input")?.value);
  html("a", { href: URL.createObjectURL(file), download: `${stem}.${target.value}` }).click();
});

/** A flat SVG of all that is visible in an element. It needs no style sheet, so that slide programs can read it. */
function drawingOf(container) {
  const scroller = container.closest(".scroll") ?? container;
  const { scrollLeft, scrollTop } = scroller;
  scroller.scrollTo(0, 0); // A table's sticky headings go back to their places.
  const parts = partsOf(container);
  scroller.scrollTo(scrollLeft, scrollTop);
  if (!parts.length) return null; // A search may have hidden everything.

  const least = (side) => parts.reduce((at, { box }) => Math.min(at, box[side]), Infinity);
  const most = (side) => parts.reduce((at, { box }) => Math.max(at, box[side]), -Infinity);
  const [x, y] = [Math.floor(least("left")) - PADDING, Math.floor(least("top")) - PADDING];
  const [width, height] = [Math.ceil(most("right")) + PADDING - x, Math.ceil(most("bottom")) + PADDING - y];
  const paper = paint("fill", getComputedStyle(container.closest(".card")).backgroundColor);
  const background = svg("rect", { x, y, width, height, ...paper });
  return svg("svg", { viewBox: [x, y, width, height].join(" "), width, height }, background, parts.map(({ copy }) => copy));
}

/** Each part is a `copy` in SVG, and its `box` in the window. */
function partsOf(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.parentElement instanceof HTMLElement ? linesOf(node) : [];
  if (node.nodeType !== Node.ELEMENT_NODE || node.matches(".save, .visually-hidden, .target, defs")) return [];
  const [style, box] = [getComputedStyle(node), node.getBoundingClientRect()];
  if (style.display === "none") return [];
  if (node.matches(SHAPES)) return [{ copy: copyOfShape(node, style), box }];
  const own = [backgroundOf(style, box), ...bordersOf(style, box)].filter(Boolean).map((copy) => ({ copy, box }));
  return [...own, ...[...node.childNodes].flatMap(partsOf)];
}

function backgroundOf(style, box) {
  const fill = paint("fill", style.backgroundColor);
  return fill.fill !== "none" && svg("rect", { ...outlineOf(style, box), ...fill });
}

/** A frame, or else a line for each side that has a border. */
function bordersOf(style, box) {
  const { left, top, right, bottom } = box;
  const ends = { Top: [left, top, right, top], Right: [right, top, right, bottom], Bottom: [left, bottom, right, bottom], Left: [left, top, left, bottom] };
  const sides = Object.keys(ends).filter((side) => parseFloat(style[`border${side}Width`]));
  const strokeOf = (side) => ({
    ...paint("stroke", style[`border${side}Color`]),
    "stroke-width": parseFloat(style[`border${side}Width`]),
    "stroke-dasharray": style[`border${side}Style`] === "dashed" && "3 2",
  });
  if (sides.length === 4) return [svg("rect", { ...outlineOf(style, box), fill: "none", ...strokeOf("Top") })];
  return sides.map((side) => svg("polyline", { points: ends[side].map(rounded).join(" "), ...strokeOf(side) }));
}

function outlineOf(style, { x, y, width, height }) {
  const rx = Math.min(parseFloat(style.borderTopLeftRadius), height / 2);
  return Object.fromEntries(Object.entries({ x, y, width, height, rx }).map(([name, length]) => [name, rounded(length)]));
}

function copyOfShape(shape, style) {
  const attributes = { d: shape.getAttribute("d") ?? undefined, ...paint("fill", style.fill, style.fillOpacity * style.opacity) };
  for (const name of LENGTHS.filter((each) => shape.hasAttribute(each))) {
    const length = shape[name].baseVal;
    attributes[name] = rounded((length[0] ?? length).value);
  }
  if (style.stroke !== "none") Object.assign(attributes, paint("stroke", style.stroke, style.strokeOpacity * style.opacity), stylesOf(style, STROKE_STYLES));
  const matrix = shape.getScreenCTM();
  if (shape.points) attributes.points = shape.getAttribute("points");
  if (shape.points && style.vectorEffect === "non-scaling-stroke") {
    // Few programs know that effect, so a chart's line is stretched here.
    attributes.points = [...shape.points].map((point) => point.matrixTransform(matrix)).map(({ x, y }) => `${rounded(x)},${rounded(y)}`).join(" ");
  } else {
    attributes.transform = `matrix(${[..."abcdef"].map((entry) => rounded(matrix[entry])).join(" ")})`;
  }
  return shape.matches("text") ? svg("text", { ...attributes, ...stylesOf(style, TEXT_STYLES) }, shape.textContent) : svg(shape.tagName, attributes);
}

/** One text for each line on which the browser has laid out a text node. */
function linesOf(node) {
  const style = getComputedStyle(node.parentElement);
  const isVertical = style.writingMode === "vertical-rl";
  const lines = new Map(); // The range of each line, by its top, or by its left if it is vertical.
  for (const { index, 0: character } of node.data.matchAll(/\S/gu)) {
    const range = new Range();
    range.setStart(node, index);
    range.setEnd(node, index + character.length);
    const edge = [...range.getClientRects()].at(-1)?.[isVertical ? "left" : "top"];
    if (lines.has(edge)) lines.get(edge).setEnd(node, index + character.length);
    else if (edge !== undefined) lines.set(edge, range);
  }
  return [...lines.values()].map((range) => {
    const box = range.getBoundingClientRect();
    const toBaseline = 0.35 * parseFloat(style.fontSize); // From the middle of a line.
    const place = isVertical
      ? { transform: `translate(${rounded(box.left + box.width / 2 - toBaseline)} ${rounded(box.top)}) rotate(90)` }
      : { x: rounded(box.left), y: rounded(box.top + box.height / 2 + toBaseline) };
    const copy = svg("text", { ...place, ...paint("fill", style.color), ...stylesOf(style, TEXT_STYLES) }, range.toString());
    if (style.whiteSpace.startsWith("pre")) copy.setAttributeNS("http://www.w3.org/XML/1998/namespace", "xml:space", "preserve");
    return { copy, box };
  });
}

const rounded = (number) => Number(number.toFixed(4));

const stylesOf = (style, names) => Object.fromEntries(names.map((name) => [name, style.getPropertyValue(name).replaceAll("px", "")]));

/** The attributes of a fill or a stroke. Any CSS colour becomes the hexadecimal form that every program reads. */
function paint(kind, colour, opacity = 1) {
  if (colour === "none") return { [kind]: "none" };
  palette.clearRect(0, 0, 1, 1);
  palette.fillStyle = colour;
  palette.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = palette.getImageData(0, 0, 1, 1).data;
  if (!alpha) return { [kind]: "none" };
  const digits = [red, green, blue].map((part) => part.toString(16).padStart(2, "0")).join("");
  const share = rounded((opacity * alpha) / 255);
  return { [kind]: `#${digits}`, [`${kind}-opacity`]: share < 1 && share };
}

const markupOf = (drawing) => new XMLSerializer().serializeToString(drawing);

async function asPng(drawing) {
  const image = html("img", { src: `data:image/svg+xml,${encodeURIComponent(markupOf(drawing))}` });
  await image.decode();
  const scale = Math.min(PNG_SCALE, LARGEST_PNG_SIDE / Math.max(image.width, image.height));
  const canvas = new OffscreenCanvas(scale * image.width, scale * image.height);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
