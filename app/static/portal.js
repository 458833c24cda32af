// Conveniences only: every page works without this file.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

for (const button of all("[data-print]")) {
  button.hidden = false;
  button.addEventListener("click", () => print());
}

for (const button of all("[data-tick-all]")) {
  button.hidden = false;
  button.addEventListener("click", () => {
    for (const box of all("[type=checkbox]", button.form)) box.checked = true;
  });
}

for (const time of all(".local-times time")) {
  const instant = new Date(time.dateTime);
  if (instant.getTimezoneOffset() === 0 && time.textContent.endsWith("UTC")) continue;
  const local = document.createElement("small");
  const style = { dateStyle: "medium", timeStyle: "short" };
  local.textContent = `${instant.toLocaleString("en-GB", style)} your time`;
  time.after(local);
}

// Saves waiting for an upload that the server would refuse.
function checkSize(input) {
  const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
  const most = Number(input.dataset.mostBytes);
  const limit = `This is over the limit of ${Math.floor(most / 2 ** 20)} MiB.`
    + (input.multiple || input.webkitdirectory ? " Choose only the predictions, or their zip." : "");
  input.setCustomValidity(size > most ? limit : "");
  return input.reportValidity();
}

for (const input of all("[data-most-bytes]")) {
  input.addEventListener("change", () => checkSize(input));
}

// A data set can take minutes, during which a browser shows next to nothing.
for (const form of all("form[enctype]")) {
  const status = Object.assign(document.createElement("p"), { className: "sending", role: "status" });
  form.addEventListener("submit", () => {
    status.replaceChildren(document.createElement("progress"), "Sending. Keep this page open.");
    form.append(status);
  });
  addEventListener("pageshow", () => status.remove());
}

// A page that reloads itself would end on the browser's error page while the server restarts.
async function followProgress(shown) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, 2000));
    const reply = await fetch(location.href, { redirect: "manual" }).catch(() => null);
    const html = reply?.status < 500 ? await reply.text().catch(() => null) : null;
    if (html === null) {
      shown.querySelector("strong").textContent = "The server is not answering. This page keeps trying.";
      continue;
    }
    const latest = new DOMParser().parseFromString(html, "text/html").querySelector("[data-progress]");
    if (!latest) return location.reload();
    shown.replaceChildren(...latest.childNodes);
  }
}

all("[data-progress]").forEach(followProgress);

async function* filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    yield new File([file], entry.fullPath.slice(1));
    return;
  }
  // A folder is listed in batches, until an empty one.
  const reader = entry.createReader();
  for (;;) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return;
    for (const child of batch) yield* filesIn(child);
  }
}

for (const form of all("form.drop")) {
  const inputs = all("[type=file]", form);
  const check = (chosen) => {
    for (const other of inputs.filter((input) => input !== chosen)) {
      other.value = "";
      other.setCustomValidity("");
    }
    if (chosen.files.length && checkSize(chosen)) form.requestSubmit();
  };
  for (const input of inputs) input.addEventListener("change", () => check(input));
  form.addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("over");
  });
  form.addEventListener("dragleave", () => form.classList.remove("over"));
  form.addEventListener("drop", async (event) => {
    event.preventDefault();
    form.classList.remove("over");
    // The list of items empties at the first await.
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const dropped = items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    const picked = new DataTransfer();
    for (const [entry, plain] of dropped) {
      for await (const file of entry ? filesIn(entry) : [plain]) picked.items.add(file);
    }
    inputs[0].files = picked.files;
    check(inputs[0]);
  });
}

// Sending one form reloads the page, which would empty the others. Their text waits in this tab.
// So does that of a form with files, which the server may refuse without reading it.
const draftKey = `typed ${location.pathname}`;
const textFields = all("form[method=post] :is(textarea, input[value]:not([type=hidden], [type=checkbox]))")
  .filter((field) => field.name !== "code");
const placeOf = (field) => `${field.form.getAttribute("action")} ${field.name}`;

addEventListener("submit", ({ target: sent }) => {
  const drafts = {};
  for (const field of textFields) {
    const isSent = field.form === sent;
    if (field.value !== field.defaultValue && (!isSent || sent.hasAttribute("enctype"))) {
      drafts[placeOf(field)] = { text: field.value, stored: field.defaultValue, isSent };
    }
  }
  if (sent.getAttribute("action") === "/logout") sessionStorage.clear();
  else sessionStorage.setItem(draftKey, JSON.stringify(drafts));
});

const drafts = JSON.parse(sessionStorage.getItem(draftKey) ?? "{}");
sessionStorage.removeItem(draftKey);
for (const field of textFields) {
  const draft = drafts[placeOf(field)];
  const wasAccepted = draft?.isSent && !document.querySelector("[role=alert]");
  if (draft?.stored !== field.defaultValue || wasAccepted) continue;
  field.value = draft.text;
  field.after(Object.assign(document.createElement("small"), { className: "error", textContent: "Not saved yet." }));
}
