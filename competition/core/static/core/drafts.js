// Sending one form reloads the page. What was typed into its other forms comes back, and so does
// what was typed into that one if it was refused. Nothing is kept beyond the next page.

const TYPED = "textarea, select, input:is(:not([type]), [type=text], [type=number], [type=datetime-local]):not([autocomplete=off])";
// The values that a form was loaded with, by which the server knows a stale one.
const LOADED_WITH = "input[type=hidden]:is([name=seen], [name^=initial-])";

const fieldsOf = (form, which) => [...form.querySelectorAll(which)];
const keyOf = (field) => {
  const namesakes = fieldsOf(field.form, `[name="${CSS.escape(field.name)}"]`);
  return [new URL(field.form.getAttribute("action") ?? "", location).pathname, field.name, namesakes.indexOf(field)].join(" ");
};
const posting = () => [...document.querySelectorAll("form[method=post]")];
const typedInto = new WeakSet();

document.addEventListener("input", ({ target }) => typedInto.add(target));

// On the window, so that it hears whether the page's own listeners called the sending off.
addEventListener("submit", ({ target, defaultPrevented }) => {
  if (defaultPrevented) return;
  const drafts = {};
  for (const form of posting()) {
    const [typed, sent] = [fieldsOf(form, TYPED).filter((field) => typedInto.has(field)), form === target];
    if (typed.length && !sent) typed.push(...fieldsOf(form, LOADED_WITH));
    for (const field of typed) drafts[keyOf(field)] = { value: field.value, sent };
  }
  sessionStorage.drafts = JSON.stringify({ page: location.pathname, drafts });
});

const { page, drafts } = JSON.parse(sessionStorage.drafts ?? "{}");
sessionStorage.removeItem("drafts");
if (page === location.pathname) {
  const refused = document.querySelector("#messages .error");
  for (const field of posting().flatMap((form) => fieldsOf(form, `${TYPED}, ${LOADED_WITH}`))) {
    const draft = drafts[keyOf(field)];
    if (!draft || (draft.sent && !refused)) continue;
    field.value = draft.value;
    typedInto.add(field);
    field.closest("details")?.setAttribute("open", "");
  }
}

// A form that the server sent back with a problem holds text that isn't saved either.
for (const problem of document.querySelectorAll("form .problem")) {
  for (const field of fieldsOf(problem.closest("form"), TYPED)) typedInto.add(field);
}
