// Talks to the JSON API.
import { byId } from "./dom.js";
import { fetchPage } from "./refreshing.js";

export const csrfToken = () => document.querySelector('meta[name="csrf-token"]')?.content ?? "";

/** Sends a GET, or a POST if there is a body. An error's message can be shown to the visitor. */
export async function callApi(path, body) {
  const headers = { "content-type": "application/json", "x-csrf-token": csrfToken() };
  const post = { method: "POST", headers, body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, body && post).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (response.status === 204) return {};
  const answer = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
  const isRefusal = response.status < 500 && response.status !== 429; // Asking again would not help.
  if (!response.ok) throw Object.assign(new Error(answer.detail), { isRefusal });
  return answer;
}

/** Listens to server-sent events, but only while the page is visible: a browser allows few connections to one server. */
export function listen(path, handlers, onOffline) {
  let source, retry;
  const close = () => {
    source?.close();
    clearTimeout(retry);
  };
  const open = () => {
    close();
    if (document.hidden) return;
    source = new EventSource(`/api/${path}`);
    source.onopen = () => (byId("offline").hidden = true);
    source.onerror = () => {
      byId("offline").hidden = false;
      onOffline?.();
      close();
      if (document.querySelector('nav [href="/my-agent"]')) fetchPage(); // The sign-in may have ended.
      retry = setTimeout(open, 2000); // EventSource does not retry after an HTTP error.
    };
    source.addEventListener("renew", open); // The server ends each stream after a while.
    for (const [event, handle] of Object.entries(handlers)) {
      source.addEventListener(event, ({ data }) => handle(JSON.parse(data)));
    }
  };
  document.addEventListener("visibilitychange", open);
  open();
  return function stop() {
    document.removeEventListener("visibilitychange", open);
    close();
  };
}
