// The server draws every page. This script sends it files and choices, and shows what changed.

const one = (selector) => document.querySelector(selector);
const form = () => one("#choices");

let queue = Promise.resolve(); // Changes reach the server in the order they were made.
let changes = 0;
let pending = 0;
let refreshing = false;
let uploading = 0;
let leaving = false;

// Each tab has a form of its own. A duplicated tab inherits the name, but not the lock on it.
const claim = (name) =>
  new Promise((done) =>
    navigator.locks.request(name, { ifAvailable: true }, (lock) => {
      done(lock ? (sessionStorage.tab = name) : claim(crypto.randomUUID()));
      return lock && new Promise((release) => addEventListener("pagehide", release));
    }),
  );
const tab = claim(sessionStorage.tab ?? crypto.randomUUID());

function say(message) {
  one("#status").textContent = message;
  one("#status").hidden = !message;
}

const working = (step) => document.body.classList.toggle("working", (pending += step) > 0);
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

async function request(url, options) {
  const headers = { ...options?.headers, "Omicsieve-Tab": await tab };
  const response = await fetch(url, { ...options, headers }).catch(() => {
    throw new Error("omicsieve does not answer. Start it again, and open the link that it prints.");
  });
  if (response.ok) return response;
  const refusal = parse(await response.text()).querySelector("#refusal");
  throw new Error(refusal?.textContent ?? "Something went wrong. omicsieve's terminal says more.");
}

function post(url, data) {
  const headers = { "Content-Type": "application/json" };
  return request(url, { method: "POST", headers, body: JSON.stringify(data ?? null) });
}

// Changes only what differs, so that focus, typed text and an open list survive.
function patch(old, fresh) {
  const alike = old.nodeName === fresh.nodeName && old.id === fresh.id;
  if (!alike || !old.attributes || ["SELECT", "INPUT"].includes(old.nodeName)) {
    return patchWhole(old, fresh);
  }
  if (old.nodeName === "DETAILS") {
    const isNewlyFilled = "filled" in fresh.dataset && !("filled" in old.dataset);
    fresh.open = old.open || isNewlyFilled || "reveal" in fresh.dataset;
  }
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const [before, after] = [[...old.childNodes], [...fresh.childNodes]];
  if (before.length !== after.length) return old.replaceChildren(...after);
  before.forEach((child, i) => patch(child, after[i]));
}

function patchWhole(old, fresh) {
  const listed = (node) => [...(node.options ?? [])].map((option) => option.value + option.text);
  const state = (node) => JSON.stringify([node.name, node.value, node.checked, listed(node)]);
  const isControl = old.name !== undefined && old.nodeName === fresh.nodeName;
  if (isControl && !old.name) fresh.value = old.value; // It is not sent until its button is pressed.
  if (fresh.selectedIndex < 0) fresh.selectedIndex = 0;
  const typing = old === document.activeElement && ["text", "number"].includes(old.type);
  if (isControl ? typing || state(old) === state(fresh) : old.isEqualNode(fresh)) return;
  old.replaceWith(fresh);
}

// The control that had the focus has it afterwards, even if it had to be replaced.
function update(old, fresh) {
  const key = ({ id, name, type, value }) => id || (name && `${name} ${type} ${value}`);
  const focused = key(document.activeElement);
  patch(old, fresh);
  if (!focused || document.activeElement !== document.body) return;
  const controls = [...document.querySelectorAll("input, select, button")];
  controls.find((control) => key(control) === focused)?.focus({ preventScroll: true });
}

async function show(query) {
  const seen = changes;
  await queue;
  const page = parse(await (await request(location.pathname + query)).text());
  if (seen !== changes || leaving) return false;
  update(one("main"), page.querySelector("main"));
  document.title = page.title;
  return true;
}

// Reading the files may be slow, so the answer to an outdated form is dropped.
async function refresh() {
  if (!uploading) say("Reading the files…");
  if (refreshing) return;
  refreshing = true;
  working(+1);
  try {
    while (!(await show("?wait=true")) && !leaving);
    if (!leaving) say("");
  } catch (error) {
    say(error.message);
  }
  refreshing = false;
  working(-1);
}

function enqueue(task, report = say) {
  changes += 1;
  working(+1);
  queue = queue.then(task).then(
    () => true,
    (error) => (say(""), report(error.message), false),
  );
  return (queue = queue.finally(() => working(-1)));
}

const save = () => post(form().action, [...new FormData(form())]);

// The form's list of files is the server's to change, and must be current before the next save.
async function changeFiles(task) {
  await task();
  const page = parse(await (await request(location.pathname)).text());
  // With its last file, the form loses every choice. Otherwise what is being typed must stay.
  if (!page.querySelector("[name='files.data'], [name='files.samples']")) {
    return update(one("main"), page.querySelector("main"));
  }
  for (const zone of page.querySelectorAll("[data-field], #notice")) {
    update(document.getElementById(zone.id), zone);
  }
}

// Each of `files` is a path and a file. The server sorts what is given as data into its fields.
async function upload(zone, files, asSet) {
  const field = zone.dataset.field;
  const report = (message) => {
    Object.assign(one(`#problem-${field}`), { textContent: message, hidden: false });
  };
  files = files.filter(([path]) => !/(^|\/)(\.|~\$|__MACOSX)/.test(path));
  if (!files.length) return report("That holds no file, or only hidden ones.");
  const send = async () => {
    const tickets = [];
    for (const [path, file] of files) {
      say(`Copying ${file.name} (${tickets.length + 1} of ${files.length})…`);
      const url = `/incoming?name=${encodeURIComponent(path)}`;
      tickets.push(await (await request(url, { method: "POST", body: file })).json());
    }
    await post(`${form().action}/files/${field}?as_set=${asSet}`, tickets);
  };
  uploading += 1;
  const sent = await enqueue(() => changeFiles(send), report);
  uploading -= 1;
  if (sent) refresh();
}

async function go(url) {
  if (leaving) return;
  leaving = true;
  say("One moment…");
  leaving = await enqueue(async () => location.assign((await post(url)).url));
}

async function filesIn(entry) {
  const asked = (ask) => new Promise((done, fail) => ask(done, fail));
  if (entry.isFile) return [[entry.fullPath, await asked(entry.file.bind(entry))]];
  const [reader, found] = [entry.createReader(), []];
  for (let batch; (batch = await asked(reader.readEntries.bind(reader))).length; ) found.push(...batch);
  return (await Promise.all(found.map(filesIn))).flat();
}

async function droppedFiles(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry());
  if (!entries.some((entry) => entry?.isDirectory)) return named(transfer.files);
  return (await Promise.all(entries.filter(Boolean).map(filesIn))).flat();
}

const named = (files) => [...files].map((file) => [file.webkitRelativePath || file.name, file]);

document.addEventListener("input", async ({ target }) => {
  if (target.type === "file") {
    const files = named(target.files);
    target.value = "";
    return files.length && upload(target.closest("[data-field]"), files, "asSet" in target.dataset);
  }
  if (!target.name) return;
  for (const name of target.dataset.resets?.split(" ") ?? []) form().elements[name].value = "";
  if (await enqueue(save)) refresh();
});

// A list whose choice does something has a button, so that arrow keys can browse it first.
document.addEventListener("click", async ({ target }) => {
  const button = target.closest("button");
  const { go: next, post: url, with: control, confirm: question, filter } = button?.dataset ?? {};
  const { value, selectedIndex } = document.getElementById(control) ?? {};
  if (selectedIndex === 0 || (question && !confirm(question))) return;
  if (next) return go(next);
  if (filter === "remove") button.closest("fieldset").remove();
  else if (filter === "add") {
    button.after(Object.assign(document.createElement("input"), { type: "hidden", name: "filter", value }));
  } else if (!url) return;
  if (await enqueue(url ? () => changeFiles(() => post(url, value)) : save)) refresh();
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  enqueue(save).then((saved) => saved && go(`${form().action}/start`));
});

// Enter in a field would start a run, and every run counts.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("input:not([type=file])")) return;
  event.preventDefault();
  one(`[data-with="${event.target.id}"]`)?.click();
});

// The browser can point to a wrong number only if it is in view.
function revealInvalid({ target }) {
  target.closest("details")?.setAttribute("open", "");
  if (!target.offsetParent) say(`${target.labels[0].textContent}: ${target.validationMessage}`);
}
document.addEventListener("invalid", revealInvalid, true);

for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, async (event) => {
    event.preventDefault(); // or the browser would leave the page, to show a file dropped astray
    const zone = event.target.closest?.("[data-field]");
    zone?.classList.toggle("over", name === "dragover");
    if (zone && name === "drop") upload(zone, await droppedFiles(event.dataTransfer), false);
  });
}

addEventListener("beforeunload", (event) => uploading && event.preventDefault());
addEventListener("pageshow", (event) => event.persisted && location.reload());

// The report is part of the page, with no scroll bar of its own.
function fitReport() {
  const frame = one("iframe");
  const content = frame?.contentDocument?.querySelector("main");
  if (!content) return;
  const fit = () => (frame.style.height = `${content.offsetHeight + 2}px`);
  const observer = new ResizeObserver(() => requestAnimationFrame(fit));
  for (const part of [frame, content]) observer.observe(part);
  fit();
}
document.addEventListener("load", fitReport, true);
fitReport();

// The page came with the form that was changed last, which may be another tab's.
if (form()) await show(location.search).catch((error) => say(error.message));
document.body.classList.remove("loading");
one(".problem:not([hidden])")?.scrollIntoView({ block: "center" });
if ("unread" in one("main").dataset) refresh();
while ("live" in one("main").dataset) {
  await new Promise((done) => setTimeout(done, 700));
  await show("").then((shown) => shown && say(""), (error) => say(error.message));
}
