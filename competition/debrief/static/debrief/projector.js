// Nobody sits at a projector, so it turns its own pages and says when it has lost the server.

const PAGE_MS = 12_000;
const STALE_MS = 10_000;
const stale = document.getElementById("stale");
let [answered, turned, paused] = [Date.now(), Date.now(), false];

function showPaused() {
  document.getElementById("pause")?.setAttribute("aria-pressed", paused);
}

function tick() {
  const screen = document.querySelector(".projector");
  stale.hidden = Date.now() - answered < STALE_MS;
  const time = new Date(answered).toLocaleTimeString();
  if (stale.firstElementChild.textContent !== time) stale.firstElementChild.textContent = time;
  if (paused || screen.querySelector("details[open]")) turned = Date.now();
  if (screen.dataset.nextPage && Date.now() - turned >= PAGE_MS) {
    turned = Date.now();
    document.getElementById("messages").replaceChildren();
    htmx.ajax("GET", screen.dataset.nextPage, { source: screen, target: screen, swap: "outerHTML" });
  }
}

document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr } }) => {
  if (xhr.status < 400) answered = Date.now();
});
document.addEventListener("htmx:afterSettle", showPaused);
document.addEventListener("click", ({ target }) => {
  if (target.id !== "pause") return;
  paused = !paused;
  showPaused();
});
setInterval(tick, 500);
