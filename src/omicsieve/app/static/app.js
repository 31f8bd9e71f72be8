// The server draws every page. This script sends it files and choices, and shows what changed.

const one = (selector) => document.querySelector(selector);
const form = () => one("#choices");

let queue = Promise.resolve(); // Changes reach the server in the order they were made.
let changes = 0;
let refreshing = false;
let uploading = 0;
let leaving = false;

function say(message) {
  one("#status").textContent = message;
  one("#status").hidden = !message;
}

const parse = (html) => new DOMParser().parseFromString(html, "text/html");

async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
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
  if (old.nodeName === "DETAILS") fresh.open = old.open || "reveal" in fresh.dataset;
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
  const typing = old === document.activeElement && ["text", "number"].includes(old.type);
  if (isControl ? typing || state(old) === state(fresh) : old.isEqualNode(fresh)) return;
  const focused = old === document.activeElement;
  old.replaceWith(fresh);
  if (focused) fresh.focus({ preventScroll: true });
}

async function show(query) {
  const seen = changes;
  await queue;
  const page = parse(await (await request(location.pathname + query)).text());
  if (seen !== changes || leaving) return false;
  patch(one("main"), page.querySelector("main"));
  document.title = page.title;
  return true;
}

// Reading the files may be slow, so the answer to an outdated form is dropped.
async function refresh() {
  if (!uploading) say("Reading the files…");
  if (refreshing) return;
  refreshing = true;
  try {
    while (!(await show("?wait=true")) && !leaving);
    if (!leaving) say("");
  } catch (error) {
    say(error.message);
  }
  refreshing = false;
}

function enqueue(task, report = say) {
  changes += 1;
  const done = queue.then(task).then(
    () => true,
    (error) => (say(""), report(error.message), false),
  );
  queue = done;
  return done;
}

const save = () => post(form().action, [...new FormData(form())]);

// The form's list of files is the server's to change, and must be current before the next save.
async function changeFiles(task) {
  await task();
  const page = parse(await (await request(location.pathname)).text());
  // Patching moves nodes out of the page, so it is asked first.
  if (!page.querySelector("[name='files.data'], [name='files.samples']")) {
    return patch(one("main"), page.querySelector("main"));
  }
  for (const zone of page.querySelectorAll("[data-field]")) patch(document.getElementById(zone.id), zone);
}

async function upload(zone, files, asSet) {
  const field = zone.dataset.field;
  const report = (message) => {
    Object.assign(one(`#problem-${field}`), { textContent: message, hidden: false });
  };
  files = files.filter((file) => !/^[.~]/.test(file.name));
  if (!files.length) return;
  if (field !== "data" && files.length > 1) return report("Give one file here.");
  const send = async () => {
    const tickets = [];
    for (const file of files) {
      say(`Copying ${file.name} (${tickets.length + 1} of ${files.length})…`);
      const url = `/incoming?name=${encodeURIComponent(file.name)}`;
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

async function droppedFiles(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry());
  const [files, folder] = [[...transfer.files], entries.find((entry) => entry?.isDirectory)];
  if (!folder) return [files, false];
  const [reader, found] = [folder.createReader(), []];
  for (let batch; (batch = await new Promise((done) => reader.readEntries(done))).length; ) {
    found.push(...batch.filter((entry) => entry.isFile));
  }
  return [await Promise.all(found.map((entry) => new Promise((done) => entry.file(done)))), true];
}

document.addEventListener("input", async ({ target }) => {
  if (target.type === "file") {
    const files = [...target.files];
    target.value = "";
    return upload(target.closest("[data-field]"), files, "asSet" in target.dataset);
  }
  if (target.dataset.resets) form().elements[target.dataset.resets].value = "";
  const url = "post" in target.dataset && target.value;
  if (await enqueue(url ? () => changeFiles(() => post(url)) : save)) refresh();
});

document.addEventListener("click", async ({ target }) => {
  const { go: next, post: url, confirm: question, unfilter } = target.dataset;
  if (question && !confirm(question)) return;
  if (next) return go(next);
  if (unfilter !== undefined) target.closest("fieldset").remove();
  else if (!url) return;
  if (await enqueue(url ? () => changeFiles(() => post(url)) : save)) refresh();
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  enqueue(save).then((saved) => saved && go(`${form().action}/start`));
});

// Enter in a field would start a run, and every run counts.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("input:not([type=file])")) event.preventDefault();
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
    if (zone && name === "drop") upload(zone, ...(await droppedFiles(event.dataTransfer)));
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
  new ResizeObserver(fit).observe(frame);
  fit();
}
document.addEventListener("load", fitReport, true);
fitReport();

one(".problem:not([hidden])")?.scrollIntoView({ block: "center" });
if ("unread" in one("main").dataset) refresh();
while ("live" in one("main").dataset) {
  await new Promise((done) => setTimeout(done, 700));
  await show("").then((shown) => shown && say(""), (error) => say(error.message));
}
