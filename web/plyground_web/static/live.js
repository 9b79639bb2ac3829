// Keeps a page of results current: at each event, it takes the server's new rendering.
import { byId } from "./dom.js";
import { listen } from "./server.js";

let isFetching = false;
let announced;

listen("events", {
  message(stamp) {
    announced = stamp;
    if (!isFetching && stamp !== byId("main").dataset.stamp) refresh();
  },
});

async function refresh() {
  const asked = announced;
  isFetching = true;
  const text = await fetch(location.href).then((r) => r.ok && r.text(), () => false);
  isFetching = false;
  if (!text) return void setTimeout(refresh, 3000);
  const page = new DOMParser().parseFromString(text, "text/html");
  document.title = page.title;
  const link = document.activeElement.getAttribute("href");
  morph(byId("main"), page.getElementById("main"));
  if (link && document.activeElement.getAttribute("href") !== link) {
    // Its row has moved, and the focus goes with it.
    byId("main").querySelector(`a[href="${CSS.escape(link)}"]`)?.focus({ preventScroll: true });
  }
  if (announced !== asked) refresh();
}

/** Changes only what differs, so that focus, scrolling and selection are kept. */
function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || old.nodeType !== Node.ELEMENT_NODE) return old.replaceWith(fresh);
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  const [olds, news] = [[...old.childNodes], [...fresh.childNodes]];
  news.forEach((child, place) => (olds[place] ? morph(olds[place], child) : old.append(child)));
  olds.slice(news.length).forEach((child) => child.remove());
}
