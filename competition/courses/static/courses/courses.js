// A new course starts in its organizer's own time zone.
const zones = document.querySelector("[data-own-zone] [name=time_zone]");
const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zones && [...zones.options].some(({ value }) => value === own)) zones.value = own;

// Choosing a file again after mending it counts as a change only if the first choice is forgotten.
document.querySelector(".dropzone input")?.addEventListener("click", ({ target }) => (target.value = ""));
