"use strict";

// A browser that follows a link is sent an empty page. This script fetches the real one, and posts its forms, with the
// session's token, which no other origin can read.

function tokenHeader() {
  return { "x-dashboard-token": localStorage.getItem("token") ?? "" };
}

function ask(url, options) {
  return fetch(url, { ...options, headers: tokenHeader() });
}

async function pageOf(answer) {
  return new DOMParser().parseFromString(await answer.text(), "text/html");
}

async function show(answer) {
  const page = await pageOf(answer);
  document.title = page.title;
  document.body.replaceWith(page.body);
  if (answer.redirected) history.replaceState(null, "", answer.url);
  await start();
  document.querySelector("[data-result]")?.scrollIntoView({ block: "nearest" });
}

async function save(answer) {
  const link = document.createElement("a");
  link.download = answer.headers.get("content-disposition").split("filename=")[1];
  link.href = URL.createObjectURL(await answer.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// A refusal leaves the page as it is, so nothing that was typed is lost.
function complain(place, { code, message }) {
  const notice = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert" });
  notice.dataset.refusal = "";
  notice.textContent = message;
  place.append(notice);
  for (const part of place.querySelectorAll("[data-if-refused]")) part.hidden = part.dataset.ifRefused !== code;
  notice.scrollIntoView({ block: "nearest" });
}

function clearComplaints() {
  for (const notice of document.querySelectorAll("[data-refusal]")) notice.remove();
}

// The place stays busy until the answer has had its effect, so that it cannot be sent twice meanwhile.
async function follow(place, url, options) {
  if (place.ariaBusy) return;
  clearComplaints();
  place.ariaBusy = "true";
  const answer = await ask(url, options).catch(() => null);
  let next;
  try {
    if (!answer) complain(place, { message: "The daemon does not answer. Is it running?" });
    else if (answer.headers.has("content-disposition")) await save(answer);
    else if (answer.headers.get("content-type").includes("html")) await show(answer);
    else if (answer.ok) next = (await answer.json()).location;
    else complain(place, (await answer.json()).error);
  } finally {
    if (next) location.assign(next);
    else place.ariaBusy = null;
  }
}

function filterRows(form) {
  const { words, ...choices } = Object.fromEntries(new FormData(form));
  const wanted = words.toLowerCase().split(/\s+/);
  let shown = 0;
  for (const row of document.querySelectorAll("[data-row]")) {
    const text = row.textContent.toLowerCase();
    const isChosen = ([name, value]) => !value || row.dataset[name].split(" ").includes(value);
    row.hidden = !(wanted.every((word) => text.includes(word)) && Object.entries(choices).every(isChosen));
    shown += !row.hidden;
  }
  document.querySelector("[data-no-match]").hidden = shown > 0;
  form.querySelector("output")?.replaceChildren(`${shown} shown`);
}

// The filter is kept in the URL, so that going back finds it as it was.
function startFilters(form) {
  for (const [name, value] of new URLSearchParams(location.search)) {
    if (form.elements[name]) form.elements[name].value = value;
  }
  form.addEventListener("input", () => {
    history.replaceState(null, "", `?${new URLSearchParams(new FormData(form))}`);
    filterRows(form);
  });
  filterRows(form);
}

// XMLHttpRequest, because fetch does not tell how much of a body has been sent.
function upload(file, progress) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("POST", `/ui/learn?name=${encodeURIComponent(file.name)}`);
    request.setRequestHeader(...Object.entries(tokenHeader())[0]);
    request.responseType = "json";
    request.upload.onprogress = (event) => (progress.value = event.loaded / event.total);
    request.onloadend = () => resolve(request.response ?? { error: { message: "Load this page again, and retry." } });
    request.send(file);
  });
}

async function learn(files, zone) {
  const progress = zone.querySelector("progress");
  const query = new URLSearchParams();
  let isAnyTaken = false;
  clearComplaints();
  progress.hidden = false;
  for (const file of files) {
    const { number, problem, error } = await upload(file, progress);
    if (error) query.append("lost", file.name);
    else query.append("upload", number);
    if (error || problem) complain(zone.parentNode, { message: problem ?? `${file.name}: ${error.message}` });
    else isAnyTaken = true;
  }
  progress.hidden = true;
  if (isAnyTaken) location.assign(`/ui/learning?${query}`);
}

async function keepUp(part) {
  let markup = part.outerHTML;
  while (part.isConnected && part.dataset.live) {
    await new Promise((resolve) => setTimeout(resolve, part.dataset.live));
    if (document.hidden || part.querySelector(":focus:is(a, button, input)")) continue;
    const answer = await ask(location.href).catch(() => null);
    if (!answer || !part.isConnected) continue;
    if (!answer.ok) return show(answer);
    const fresh = (await pageOf(answer)).getElementById("live");
    if (fresh.outerHTML === markup) continue;
    const offsets = [...part.querySelectorAll(".flush")].map((each) => each.scrollLeft);
    markup = fresh.outerHTML;
    part.replaceWith(fresh);
    fresh.querySelectorAll(".flush").forEach((each, index) => (each.scrollLeft = offsets[index] ?? 0));
    part = fresh;
  }
}

async function start() {
  const [loader, live, filters] = ["#loader", "#live", "form.filters"].map((each) => document.querySelector(each));
  if (loader?.dataset.token) {
    localStorage.setItem("token", loader.dataset.token);
    if (location.pathname === "/") history.replaceState(null, "", "/");
  }
  if (loader) await follow(loader, location.href);
  if (filters) startFilters(filters);
  if (live) keepUp(live);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  event.preventDefault();
  if (form.matches(".filters")) return;
  const body = new URLSearchParams(new FormData(form, event.submitter));
  follow(form, form.getAttribute("action") ?? location.pathname, { method: "POST", body });
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[download][href^='/']");
  if (!link) return;
  event.preventDefault();
  follow(link.parentNode, link.href);
});

// A confirmation is of what was typed when it was asked for.
document.addEventListener("input", ({ target }) => {
  for (const part of target.form?.querySelectorAll("[data-if-refused]") ?? []) {
    if (!part.contains(target)) [part.hidden, part.querySelector("input").checked] = [true, false];
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.matches(".drop input")) learn([...target.files], target.closest(".drop"));
});

for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    const zone = document.querySelector(".drop");
    if (!zone) return;
    event.preventDefault();
    zone.classList.toggle("over", name === "dragover");
    if (name === "drop") learn([...event.dataTransfer.files], zone);
  });
}

// Going back may bring a page up as it was left.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) for (const place of document.querySelectorAll("[aria-busy]")) place.ariaBusy = null;
});

start();
