// Every form asks its question, if it has one, and is sent once however it is clicked.

const RESEND_MS = 5000; // A download leaves its page open, so no event says that it has been answered.
const BUTTONS = "button, .button, input[type=submit]";
let beganOnButton = false;
let latest = {};

// By the second click of a double click, something else may have moved under the pointer.
window.addEventListener("click", (event) => {
  if (!event.isTrusted || !event.detail) return;
  const isOnButton = Boolean(event.target.closest(BUTTONS));
  if (event.detail === 1) beganOnButton = isOnButton;
  else if (beganOnButton || isOnButton) stop(event);
}, true);

window.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  const question = submitter?.dataset.confirm ?? form.dataset.confirm;
  if (isBeingSent(form, submitter) || (question && !confirm(question))) stop(event);
}, true);

// These come after every listener that might hold the form back.
document.addEventListener("htmx:beforeSend", ({ target, detail: { requestConfig } }) => {
  if (requestConfig.verb === "post") remember(target, requestConfig.triggeringEvent?.submitter);
});
document.addEventListener("htmx:afterRequest", ({ detail: { requestConfig } }) => {
  if (requestConfig?.elt === latest.form) latest = {};
});
window.addEventListener("submit", (event) => {
  if (event.target.matches("[method=post]")) setTimeout(() => event.defaultPrevented || remember(event.target, event.submitter));
});
window.addEventListener("pageshow", () => (latest = {}));

// A form that comes back with an error may be far down its page.
document.querySelector("form[method=post] [aria-invalid=true]")?.focus();

function remember(form, submitter) {
  if (form.matches("form")) latest = { form, submitter, at: performance.now() };
}

function isBeingSent(form, submitter) {
  return latest.form === form && latest.submitter === submitter && performance.now() - latest.at < RESEND_MS;
}

function stop(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}
