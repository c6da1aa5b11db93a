// The debrief as slides, its redrawn boards, and its pictures. It also runs in the offline file.
const root = document.documentElement;
const STEPS = { ArrowRight: 1, ArrowDown: 1, PageDown: 1, ArrowLeft: -1, ArrowUp: -1, PageUp: -1, Home: -Infinity, End: Infinity };
const slides = () => [...document.querySelectorAll(".slide")];
let current = null; // the id of the slide on show

function show(step = 0) {
  const all = slides();
  const from = Math.max(0, all.findIndex((slide) => slide.id === current));
  const at = Math.max(0, Math.min(all.length - 1, from + step));
  current = all[at].id;
  for (const slide of all) slide.classList.toggle("current", slide === all[at]);
  document.querySelector("[data-counter]").textContent = `${at + 1} / ${all.length}`;
  if (!all[at].contains(document.activeElement)) all[at].focus();
}

function present() {
  root.classList.add("presenting");
  root.requestFullscreen?.().catch(() => {}); // refused, the slides still fill the window
  show();
}

function leave() {
  if (!current) return;
  root.classList.remove("presenting");
  if (document.fullscreenElement) document.exitFullscreen();
  document.getElementById(current).focus();
  current = null;
}

function showBoard(panel) {
  panel.state ??= { ...JSON.parse(panel.querySelector("script").textContent), items: new Map(), draws: 0 };
  const { names, real, drawn, items, draws } = panel.state;
  const board = draws ? drawn[(draws - 1) % drawn.length] : real;
  const list = panel.querySelector("ol");
  for (const [team] of board) {
    if (!items.has(team)) items.set(team, list.appendChild(document.createElement("li")));
  }
  void list.offsetHeight; // lays out newcomers below the board, so that they rise into it
  for (const [team, item] of items) {
    const place = board.findIndex(([key]) => key === team);
    item.style.setProperty("--place", place < 0 ? 11 : place);
    item.ariaHidden = place < 0;
    item.classList.toggle("first", board[place]?.[1] === 1);
    if (place >= 0) item.textContent = `${board[place][1]}. ${names[team]}`;
  }
  panel.querySelector(".eyebrow").textContent = draws ? `Draw ${draws}` : "The real hidden set";
}

async function save(button) {
  const { view } = button.closest(".slide").querySelector("[data-chart]");
  const { save: format, as: name } = button.dataset;
  const href = await view.toImageURL(format, format === "png" ? 2 : 1);
  Object.assign(document.createElement("a"), { href, download: `${name}.${format}` }).click();
}

function restore() {
  document.querySelectorAll("[data-redraw]").forEach(showBoard);
  if (current) show();
}

document.addEventListener("click", ({ target }) => {
  const panel = target.closest("[data-redraw]");
  if (target.matches("[data-present]")) present();
  if (target.matches("[data-leave]")) leave();
  if (target.matches("[data-step]")) show(Number(target.dataset.step));
  if (target.matches("[data-save]")) save(target);
  if (panel && target.matches("button")) {
    panel.state.draws += 1;
    showBoard(panel);
  }
});

document.addEventListener("keydown", (event) => {
  if (!current || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape") return leave();
  const scrollsItself = event.target.matches("select, .words") && /Up|Down/.test(event.code) && !/Page/.test(event.code);
  if (!Object.hasOwn(STEPS, event.key) || scrollsItself) return;
  event.preventDefault();
  show(STEPS[event.key]);
});

// The chart is still the earlier choice's, so the menus go back to it.
for (const failure of ["htmx:responseError", "htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(failure, ({ target }) => {
    if (!target.matches(".slide form")) return;
    target.reset();
    target.querySelector("[role=alert]").textContent = "That choice couldn't be loaded.";
  });
}

document.addEventListener("fullscreenchange", () => document.fullscreenElement || leave());
document.addEventListener("htmx:afterSwap", restore);
document.addEventListener("htmx:afterSettle", restore); // settling resets a slide's classes
restore();
