// Fetches the current page again, and shows what has changed.

/** Gives null if the server does not answer. If the sign-in has ended, the browser goes to its form. */
export async function fetchPage() {
  const response = await fetch(location.href).catch(() => null);
  if (response?.status === 401) location.reload();
  const text = response?.ok && (await response.text().catch(() => ""));
  return text ? new DOMParser().parseFromString(text, "text/html") : null;
}

/** Shows a fetched page. Scripts that mark the page's elements do so again on the event "refreshed". */
export function show(page) {
  morph(document.getElementById("main"), page.getElementById("main"));
  document.dispatchEvent(new Event("refreshed"));
}

/** Changes only what differs, so that focus, scrolling and selection are kept. So is an element with `data-keep`. */
export function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || old.nodeType !== Node.ELEMENT_NODE) return old.replaceWith(fresh);
  if (old.id !== fresh.id) return old.replaceWith(fresh);
  if (old.hasAttribute("data-keep") && fresh.hasAttribute("data-keep")) return;
  if (old.nodeName === "DETAILS") fresh.open = old.open;
  if (old.ariaBusy) fresh.ariaBusy = old.ariaBusy;
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  morphChildren(old, [...fresh.childNodes]);
}

/** Pairs children in order. One with an id keeps its partner, though a notice has come or gone before it. */
function morphChildren(parent, freshChildren) {
  const oldById = new Map([...parent.children].filter(({ id }) => id).map((child) => [child.id, child]));
  const freshIds = new Set(freshChildren.map(({ id }) => id).filter(Boolean));
  let next = parent.firstChild;
  const takeNext = () => {
    const taken = next;
    next = next.nextSibling;
    return taken;
  };
  for (const fresh of freshChildren) {
    const partner = oldById.get(fresh.id);
    if (partner?.isConnected) {
      while (next !== partner) takeNext().remove();
    }
    const isNextForALaterChild = next !== partner && freshIds.has(next?.id);
    if (next && !isNextForALaterChild) morph(takeNext(), fresh);
    else parent.insertBefore(fresh, next);
  }
  while (next) takeNext().remove();
}
