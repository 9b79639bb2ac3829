// Keeps a page's state in its address, without adding to the browser's history.

const DELAY_MILLISECONDS = 100; // Browsers refuse to change the address much more often.

let timer;

/** `change` edits a URL. Of several calls in quick succession, only the last takes effect. */
export function updateAddress(change) {
  clearTimeout(timer);
  timer = setTimeout(() => {
    const address = new URL(location.href);
    change(address);
    history.replaceState(history.state, "", address);
  }, DELAY_MILLISECONDS);
}
