"use strict";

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

// XMLHttpRequest, because fetch does not tell how much of a body has been sent.
function upload(file, csrf, progress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `/ui/learn?name=${encodeURIComponent(file.name)}`);
    request.setRequestHeader("x-csrf", csrf);
    request.responseType = "json";
    request.upload.onprogress = (event) => (progress.value = event.loaded / event.total);
    request.onloadend = () => {
      const { jobs, error } = request.response ?? {};
      if (jobs) resolve(jobs);
      else reject(new Error(error?.message ?? `${file.name} was not taken. Load this page again, and retry.`));
    };
    request.send(file);
  });
}

async function learn(files, zone) {
  const progress = zone.querySelector("progress");
  const problem = document.getElementById("upload-problem");
  const query = new URLSearchParams();
  [progress.hidden, problem.hidden] = [false, true];
  try {
    for (const file of files) {
      for (const job of await upload(file, zone.dataset.csrf, progress)) query.append("job", job);
    }
    if (query.size) location.assign(`/ui/learning?${query}`);
  } catch (error) {
    problem.textContent = error.message + (query.size ? " The files before it are being learned." : "");
    problem.hidden = false;
  }
  progress.hidden = true;
}

async function keepUp(part) {
  while (part?.dataset.live) {
    await new Promise((resolve) => setTimeout(resolve, part.dataset.live));
    if (document.hidden || part.contains(document.activeElement)) continue;
    const answer = await fetch(location.href).catch(() => null);
    if (!answer) continue;
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    const fresh = page.getElementById("live") ?? page.querySelector("main > *");
    part.replaceWith(fresh);
    part = fresh;
  }
}

const filters = document.querySelector("form.filters");
if (filters) {
  filters.addEventListener("input", () => filterRows(filters));
  filters.addEventListener("submit", (event) => event.preventDefault());
  filterRows(filters);
}

const zone = document.querySelector(".drop");
if (zone) {
  zone.addEventListener("change", (event) => learn([...event.target.files], zone));
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      event.preventDefault();
      zone.classList.toggle("over", name === "dragover");
      if (name === "drop") learn([...event.dataTransfer.files], zone);
    });
  }
}

keepUp(document.getElementById("live"));
