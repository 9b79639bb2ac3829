// Reads the secret in a personal link or an invitation. Nothing changes until the visitor agrees.
import { byId, setText } from "./dom.js";
import { act, takeFragment } from "./forms.js";
import { callApi } from "./server.js";

function readLink() {
  if (!location.hash || location.hash === "#main") return;
  if (location.pathname === "/join") byId("invitation").value = takeFragment();
  if (location.pathname === "/sign-in") offerSignIn(takeFragment());
}

function offerSignIn(code) {
  byId("offer").hidden = true;
  byId("other-ways").hidden = false;
  act(byId("paste"), async () => {
    const owner = await callApi("sign-in/check", { code });
    if (owner.is_signed_in) return location.replace("/my-agent");
    setText(byId("owner"), owner.title);
    byId("offer").elements.code.value = code;
    byId("offer").hidden = false;
    byId("other-ways").hidden = true;
  });
}

readLink();
addEventListener("hashchange", readLink);
