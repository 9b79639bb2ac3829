// Keeps a page of results current, by fetching it again whenever the server announces a change.
import { byId } from "./dom.js";
import { listen } from "./server.js";

let isFetching = false;
let announced;

listen("events", {
  message(fingerprint) {
    announced = fingerprint;
    if (!isFetching && fingerprint !== byId("main").dataset.fingerprint) refresh();
  },
});

async function refresh() {
  const fetched = announced;
  isFetching = true;
  const text = await fetch(location.href).then((r) => r.ok && r.text(), () => false);
  isFetching = false;
  if (!text) return void setTimeout(refresh, 3000);
  const page = new DOMParser().parseFromString(text, "text/html");
  document.title = page.title;
  const link = document.activeElement.getAttribute("href");
  morph(byId("main"), page.getElementById("main"));
  if (link && document.activeElement.getAttribute("href") !== link) {
    // The focused link's row has moved, so move the focus with it.
    byId("main").querySelector(`a[href="${CSS.escape(link)}"]`)?.focus({ preventScroll: true });
  }
  if (announced !== fetched) refresh();
}

/** Changes only what differs, so that focus, scrolling and selection are kept. */
function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || old.nodeType !== Node.ELEMENT_NODE) return old.replaceWith(fresh);
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  const [oldChildren, freshChildren] = [[...old.childNodes], [...fresh.childNodes]];
  freshChildren.forEach((child, index) => (oldChildren[index] ? morph(oldChildren[index], child) : old.append(child)));
  oldChildren.slice(freshChildren.length).forEach((child) => child.remove());
}
