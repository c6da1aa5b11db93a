// The upload's note and settings last until a file has been taken with them, and a lost answer is looked into.
import { showError } from "../core/holdout.js";

const form = document.getElementById("upload");
let sent = null;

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
    sent = { note: requestConfig.formData.get("note"), settings: requestConfig.formData.get("settings") };
    for (const name in sent) if (form[name].value === sent[name]) form[name].value = "";
  } else if (xhr.status === 0 || xhr.status >= 500) showWhatArrived();
});

// The mended file will want the same words.
document.addEventListener("htmx:afterSettle", () => {
  const { status, note } = document.getElementById("latest")?.dataset ?? {};
  if (!sent || note !== sent.note || status === "queued") return;
  if (status !== "scored") for (const name in sent) form[name].value ||= sent[name];
  sent = null;
});
