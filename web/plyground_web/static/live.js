// Keeps a page of results current, by fetching it again whenever the server announces a change.
import { byId } from "./dom.js";
import { fetchPage, show } from "./refreshing.js";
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
  const page = await fetchPage();
  isFetching = false;
  if (!page) return void setTimeout(refresh, 3000);
  document.title = page.title;
  const link = document.activeElement.getAttribute("href");
  const listId = document.activeElement.parentElement?.closest("[id]")?.id;
  show(page);
  if (link && document.activeElement.getAttribute("href") !== link) {
    // The focused link's row has moved, so move the focus with it.
    byId(listId)?.querySelector(`a[href="${CSS.escape(link)}"]`)?.focus({ preventScroll: true });
  }
  if (announced !== fetched) refresh();
}
