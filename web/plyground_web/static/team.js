// The pages of a team and of the admin: it sends uploads, and keeps the page current.
import { byId, setText } from "./dom.js";
import { act, refresh } from "./forms.js";
import { packFolder } from "./packing.js";
import { callApi, csrfToken } from "./server.js";

const POLL_MS = 1000;

let refreshedAt = performance.now();

/** Asks after each unfinished upload or challenge, which costs the referee less than the whole page. */
async function poll() {
  if (!document.hidden) {
    const changes = [...document.querySelectorAll("[data-poll]")].map(({ dataset }) =>
      callApi(dataset.poll).then((progress) => progress !== dataset.progress, () => false),
    );
    const isOld = performance.now() - refreshedAt > 1000 * document.querySelector("[data-refresh]")?.dataset.refresh;
    if ((await Promise.all(changes)).includes(true) || isOld) {
      await refresh();
      refreshedAt = performance.now();
    }
  }
  setTimeout(poll, POLL_MS);
}

async function upload(form, files, isFolder) {
  const most = Number(form.dataset.mostBytes);
  const file = isFolder ? await packFolder(files) : files[0];
  if (file.size > most) throw new Error(`${file.name} is too large: the limit is ${form.dataset.mostInWords} for an upload.`);
  setText(byId("sending-name"), `Sending ${file.name}. Keep this page open.`);
  byId("sending").hidden = false;
  try {
    await send(file, byId("sending").querySelector("progress"));
    await refresh();
  } finally {
    if (byId("sending")) byId("sending").hidden = true; // The form is gone if the quota is now used up.
  }
}

/** Unlike fetch, XMLHttpRequest reports the progress of an upload. */
function send(file, bar) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `/api/uploads?${new URLSearchParams({ name: file.name })}`);
    request.setRequestHeader("content-type", "application/octet-stream");
    request.setRequestHeader("x-csrf-token", csrfToken());
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / (total || 1));
    request.onerror = () => reject(new Error("The upload did not arrive. Check your connection, and send it again."));
    request.onload = () => {
      if (request.status === 201) resolve();
      else reject(new Error(request.response?.detail ?? `The server answered ${request.status}.`));
    };
    bar.value = 0;
    request.send(file);
  });
}

document.addEventListener("submit", ({ target: form }) => {
  if (form.id !== "upload") return;
  const input = [form.elements.file, form.elements.folder].find((each) => each.files.length);
  act(form, async () => {
    if (!input) throw new Error("Choose a file first.");
    try {
      await upload(form, [...input.files], input.name === "folder");
    } finally {
      form.reset(); // A browser cannot read a chosen file again once it has been edited.
      showChoice(form, "");
    }
  });
});

document.addEventListener("change", ({ target: input }) => {
  if (input.type !== "file") return;
  input.form.elements[input.name === "file" ? "folder" : "file"].value = "";
  const [first] = input.files;
  showChoice(input.form, first?.webkitRelativePath.split("/")[0] || first?.name);
});

function showChoice(form, name) {
  form.querySelector("output").value = name || "Nothing chosen";
}

poll();
