// The upload's note lasts until a file has been taken with it, and a lost answer is looked into.
import { showError } from "../core/holdout.js";

const form = document.getElementById("upload");
let sentNote = "";

async function showWhatArrived() {
  try {
    await htmx.ajax("GET", location.pathname, { source: "#results", target: "#results", swap: "outerHTML" });
  } catch {
    return setTimeout(showWhatArrived, 2000);
  }
  showError("The answer to your upload was lost. If your file isn't listed below, send it again. The same file never uses a second attempt.");
}

form?.addEventListener("htmx:afterRequest", ({ detail: { successful, xhr, requestConfig } }) => {
  if (successful) {
    sentNote = requestConfig.formData.get("note");
    if (form.note.value === sentNote) form.note.value = "";
  } else if (xhr.status === 0 || xhr.status >= 500) showWhatArrived();
});

// The mended file will want the same note.
document.addEventListener("htmx:afterSettle", () => {
  const { status, note } = document.getElementById("latest")?.dataset ?? {};
  if (!sentNote || note !== sentNote || status === "queued") return;
  if (status !== "scored") form.note.value ||= sentNote;
  sentNote = "";
});
