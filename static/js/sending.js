// What a form sends before it is submitted: its draft and its files.
const PAUSE = 600;
const underWay = new Set();
const timers = new Map();

function send(form, url, method, body, keepalive = false) {
  const headers = { "X-CSRFToken": form.elements.csrfmiddlewaretoken.value };
  return fetch(url, { method, body, headers, keepalive, redirect: "error" });
}

export function track(work) {
  const settled = work.finally(() => underWay.delete(settled));
  underWay.add(settled);
}

/** Null if the form may go now. A draft that arrived after it would bring it back. */
export function beforeSubmit(form) {
  if (underWay.size) return Promise.allSettled(underWay);
  cancel(form);
  return null;
}

function cancel(form) {
  clearTimeout(timers.get(form));
  timers.delete(form);
}

export function saveSoon(form) {
  const status = form.querySelector("[data-draft]");
  if (!status) return;
  status.textContent = "";
  cancel(form);
  timers.set(form, setTimeout(() => track(save(form)), PAUSE));
}

async function save(form, leaving = false) {
  cancel(form);
  const status = form.querySelector("[data-draft]");
  const body = new URLSearchParams(new FormData(form));
  for (const field of form.querySelectorAll("[data-touched]")) body.append("touched", field.dataset.field);
  const response = await send(form, status.dataset.draft, "POST", body, leaving).catch(() => null);
  if (!timers.has(form)) status.textContent = response?.ok ? status.dataset.saved : status.dataset.failed;
}

document.addEventListener("visibilitychange", () => {
  for (const form of [...timers.keys()]) track(save(form, true));
});

export async function discard(form) {
  await beforeSubmit(form);
  cancel(form);
  await send(form, form.querySelector("[data-draft]").dataset.draft, "DELETE");
  location.replace(location.pathname);
}

export async function upload(input) {
  const box = input.closest(".files");
  const [list, status, alert] = ["ul", "[role=status]", "[role=alert]"].map((s) => box.querySelector(s));
  const files = [...input.files];
  input.value = alert.textContent = "";
  status.textContent = box.dataset.uploading;
  for (const file of files) {
    const { id, name, detail } = await store(box, input.form, file);
    if (!id) {
      alert.append(`${file.name}: ${detail ?? box.dataset.failed}\n`);
      input.form.toggleAttribute("data-held", true);
      continue;
    }
    const entry = box.querySelector("template").content.cloneNode(true);
    entry.querySelector("span").textContent = name;
    entry.querySelector("input").value = id;
    if (!input.multiple) list.replaceChildren();
    list.append(entry);
    list.dispatchEvent(new Event("input", { bubbles: true }));
  }
  status.textContent = "";
}

async function store(box, form, file) {
  if (file.size > box.dataset.maxBytes) return { detail: box.dataset.tooLarge };
  const body = new FormData();
  body.append("file", file);
  return send(form, box.dataset.upload, "POST", body).then((response) => response.json()).catch(() => ({}));
}
