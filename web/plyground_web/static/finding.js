// Narrows a page's lists to the names that hold what was typed. The text is kept in the address, as #find=TEXT.
// A fragment never reaches the server, so visitors who look for different names still share one rendered page.
import { updateAddress } from "./address.js";
import { byId } from "./dom.js";

let wanted = "";

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

const fragment = () => (wanted ? new URLSearchParams({ find: wanted }).toString() : "");

/** The entries that were found in the box's own list, and the links to other pages that have some. */
function results() {
  const list = byId(byId("find").getAttribute("aria-controls"));
  const elsewhere = [...document.querySelectorAll('.elsewhere [data-found="yes"]')];
  return { here: [...list.querySelectorAll('[data-found="yes"]')], elsewhere };
}

function markEntries() {
  const box = byId("find");
  if (!box) return;
  if (box.value !== wanted) box.value = wanted;
  const text = folded(wanted.trim());
  for (const { dataset } of document.querySelectorAll("[data-names]")) {
    if (text) dataset.found = folded(dataset.names).includes(text) ? "yes" : "no";
    else delete dataset.found;
  }
  const found = new Set(results().here.map(({ dataset }) => dataset.names)).size;
  const summary = !text ? "" : found ? `${found} found` : "None here";
  const output = byId("finder").querySelector("output");
  if (output.value !== summary) output.value = summary; // A screen reader would repeat unchanged text.
}

function find(text) {
  wanted = text;
  markEntries();
  updateAddress((address) => (address.hash = fragment()));
}

function readAddress() {
  const text = new URLSearchParams(location.hash.slice(1)).get("find");
  if (text === null && location.hash) return; // A link within the page, such as the one that skips to the content.
  wanted = text ?? "";
  markEntries();
}

function focusFirstResult() {
  const { here, elsewhere } = results();
  (here[0]?.querySelector("a, button") ?? elsewhere[0])?.focus();
}

document.addEventListener("input", ({ target }) => {
  if (target.id === "find") find(target.value);
});

document.addEventListener("keydown", (event) => {
  if (event.target.id !== "find" || event.isComposing) return;
  if (event.key === "Escape") find("");
  if (event.key !== "Enter") return;
  event.preventDefault(); // Or the key would also follow the link that gets the focus.
  focusFirstResult();
});

// The search goes on in the other pages and rounds of the same list.
document.addEventListener("click", ({ target }) => {
  if (target.matches(".pager a, .keeps-search")) target.hash = fragment();
});

document.addEventListener("refreshed", markEntries);
addEventListener("hashchange", readAddress);
readAddress();
