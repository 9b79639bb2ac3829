// Sends each form that has `data-post` to that route of the API, as JSON, and copies text on request.
import { byId, setText } from "./dom.js";
import { fetchPage, show } from "./refreshing.js";
import { callApi } from "./server.js";

let latestRefresh = 0;

export async function refresh() {
  const own = ++latestRefresh;
  const page = await fetchPage();
  if (own !== latestRefresh) return; // A later one has a newer page.
  byId("offline").hidden = Boolean(page);
  if (!page) return;
  show(page);
  // Another tab may have signed in as someone else, whose page this now is.
  const token = 'meta[name="csrf-token"]';
  if (page.querySelector(token)) document.querySelector(token)?.replaceWith(page.querySelector(token));
}

/** Runs a form's action once at a time, and shows its error in the form or else at the top of the window. */
export async function act(form, action) {
  if (form.ariaBusy) return;
  const problem = form.querySelector(".problem") ?? byId("notice");
  setText(byId("notice"), "");
  byId("notice").classList.remove("done");
  setText(problem, "");
  form.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    setText(problem, error.message);
  }
  form.ariaBusy = null;
}

/** Gives the link's secret, and takes it out of the address bar and the tab's history. */
export function takeFragment() {
  const secret = location.hash.slice(1);
  history.replaceState(null, "", location.pathname + location.search);
  return new URLSearchParams(`secret=${secret}`).get("secret");
}

async function send(form) {
  const answer = await callApi(form.dataset.post, Object.fromEntries(new FormData(form)));
  if (answer.link) {
    form.querySelector(".copy").hidden = false;
    return setText(form.querySelector(".copy pre"), answer.link);
  }
  if ("reloads" in form.dataset) return location.reload();
  if (answer.go) return location.assign(answer.go);
  await refresh();
  if (!form.dataset.done) return;
  byId("notice").classList.add("done");
  setText(byId("notice"), form.dataset.done);
}

async function copy(button) {
  const text = button.parentElement.querySelector("pre");
  getSelection().selectAllChildren(text);
  // A page without TLS has no clipboard object, unless it is on this machine.
  const copying = navigator.clipboard?.writeText(text.textContent) ?? Promise.reject();
  const isCopied = await copying.then(() => true, () => document.execCommand("copy"));
  button.textContent = isCopied ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  event.preventDefault();
  if (!form.dataset.post || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  act(form, () => send(form));
});

document.addEventListener("click", ({ target }) => {
  if (target.matches(".copy button")) copy(target);
  if (target.id === "notice") target.hidden = true;
});
