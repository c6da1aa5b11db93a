// Behaviour that any page can ask for by a data- attribute.
import "./drafts.js";

const NO_ANSWER = "No answer came from the server, so this may or may not have gone through.";

export function showError(text) {
  const note = Object.assign(document.createElement("p"), { className: "note error", textContent: text });
  document.getElementById("messages")?.replaceChildren(note);
  note.scrollIntoView({ block: "nearest" });
}

async function drawCharts() {
  if (document.querySelector("[data-chart]")) (await import("./charts.js")).drawAll();
}

function countDown() {
  for (const clock of document.querySelectorAll("time[data-countdown]")) {
    const seconds = Math.max(0, Math.floor((new Date(clock.dateTime) - Date.now()) / 1000));
    const [days, hours, minutes] = [seconds / 86400, (seconds / 3600) % 24, (seconds / 60) % 60].map(Math.floor);
    const two = (n) => String(n).padStart(2, "0");
    clock.textContent = days ? `${days} d ${hours} h` : `${hours}:${two(minutes)}:${two(seconds % 60)}`;
  }
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  getSelection().selectAllChildren(document.getElementById(button.dataset.copy));
  // The Clipboard API needs HTTPS, which a classroom's own network doesn't have.
  document.execCommand("copy");
  const label = button.textContent;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = label), 1500);
});

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
});

// On a phone the tabs scroll sideways, and the current one starts in the middle.
for (const row of document.querySelectorAll(".tabs, .subtabs")) {
  const current = row.querySelector(":scope > [aria-current], :scope > :has([aria-current])");
  if (current) row.scrollLeft = current.offsetLeft - row.offsetLeft - (row.clientWidth - current.offsetWidth) / 2;
}

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A second click would make a second account or competition. With data-once="20", a form that has
// had no answer for 20 seconds can be sent again.
for (const form of document.querySelectorAll("form[data-once]")) {
  form.addEventListener("submit", (event) => {
    if (form.ariaBusy) return event.preventDefault();
    form.ariaBusy = "true";
    if (form.dataset.once) setTimeout(() => (form.ariaBusy = null), form.dataset.once * 1000);
  });
  // Going back can bring the page as it was sent, which is out of date by now.
  addEventListener("pageshow", ({ persisted }) => persisted && form.ariaBusy && location.replace(location.pathname));
}

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit-on-change]")) target.form.requestSubmit();
});

// A drop zone's file input covers it, so the browser itself takes the dropped file.
for (const type of ["dragenter", "dragleave", "drop"]) {
  document.addEventListener(type, ({ target }) => {
    target.closest?.(".dropzone")?.classList.toggle("over", type === "dragenter");
  });
}

document.addEventListener("htmx:responseError", ({ detail: { xhr, requestConfig } }) => {
  const isSentence = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  const otherwise = xhr.status >= 500 ? NO_ANSWER : "That didn't go through. Reload the page and try again.";
  if (requestConfig.verb !== "get") showError(isSentence ? xhr.responseText : otherwise);
});

document.addEventListener("htmx:afterRequest", ({ detail: { elt, successful } }) => {
  if (!elt.matches("form[data-reset]")) return;
  if (successful) document.getElementById("messages").replaceChildren();
  // Choosing the same file again counts as a change only if the first choice is forgotten.
  for (const input of elt.querySelectorAll("[type=file]")) input.value = "";
});

document.addEventListener("htmx:sendError", ({ detail }) => {
  if (detail.requestConfig.verb !== "get") showError(NO_ANSWER);
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const { target, serverResponse, xhr } = detail;
  const signedOut = new URL(xhr.responseURL).pathname.startsWith("/accounts/");
  const answered = xhr.status !== 304 && xhr.status < 500;
  const gone = answered && target.matches("[data-reload-when-gone]") && !serverResponse.includes(`id="${target.id}"`);
  // A board doesn't update under someone who has opened an explanation in it.
  if (target.matches("[data-live]:has(details[open])")) detail.shouldSwap = false;
  if (signedOut || gone) {
    detail.shouldSwap = false;
    location.reload();
  }
});

document.addEventListener("htmx:afterSettle", drawCharts);
document.addEventListener("htmx:afterSwap", countDown);
drawCharts();
countDown();
setInterval(countDown, 1000);
