// Fetches the current page again, and shows what has changed.

/** Gives null if the server does not answer. If the sign-in has ended, the browser goes to its form. */
export async function fetchPage() {
  const response = await fetch(location.href).catch(() => null);
  if (response?.status === 401) location.reload();
  const text = response?.ok && (await response.text().catch(() => ""));
  return text ? new DOMParser().parseFromString(text, "text/html") : null;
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
  const [oldChildren, freshChildren] = [[...old.childNodes], [...fresh.childNodes]];
  freshChildren.forEach((child, index) => (oldChildren[index] ? morph(oldChildren[index], child) : old.append(child)));
  oldChildren.slice(freshChildren.length).forEach((child) => child.remove());
}
