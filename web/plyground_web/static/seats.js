// The seats' names and symbols. Each seat has its own shape, so that colour is never needed.
import { svg } from "./dom.js";

export const SEATS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"];

// The outlines reach about 10 units from the centre. The first points up, as MAX does in a tree.
const OUTLINES = [
  "M0-10l11 20h-22z",
  "M0 10l11-20h-22z",
  "M-9-9h18v18h-18z",
  "M-10 0a10 10 0 0 0 20 0a10 10 0 0 0-20 0z",
  "M0-12 11 0 0 12-11 0z",
  "M-4-11h8v7h7v8h-7v7h-8v-7h-7v-8h7z",
  "M0-12 3-4h9l-7 5.5 3 9.5-8-5.5-8 5.5 3-9.5-7-5.5h9z",
  "M-10-10h20l-7 10 7 10h-20l7-10z",
];

export const symbol = (index, x, y, r = 36, kind = `fill-${SEATS[index]}`) =>
  svg("path", { class: kind, d: OUTLINES[index], transform: `translate(${x} ${y}) scale(${r / 10})` });
