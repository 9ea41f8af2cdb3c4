// Say so when the server cannot be reached or the sign-in has expired, and keep what was typed.

const notice = document.getElementById("trouble");
const { check: CHECK_URL, signIn: SIGN_IN_URL } = notice.dataset;
const PATIENCE_MS = 5000;
const GRACE_MS = 1500; // For a new session cookie to arrive, after another tab has changed the password.
const NO_SERVER = [0, 502, 503, 504]; // No answer at all, or a proxy's.
const typedIn = new Set();
let state = "connected";
let stateSince = 0;
let failedPath; // The notice is about this request, and goes when it succeeds.

function show(name) {
  if (name !== state) [state, stateSince] = [name, performance.now()];
  failedPath = undefined;
  notice.hidden = name === "connected";
  for (const message of notice.querySelectorAll("[data-state]")) message.hidden = message.dataset.state !== name;
}

function hasUnsavedWork() {
  const wasSentBack = document.querySelector("form[method=post] :is(.errorlist, .notice.error)");
  return Boolean(wasSentBack) || [...typedIn].some((field) => field.isConnected && field.value);
}

function learn(status, token) {
  if (status === 200) for (const input of document.getElementsByName("csrfmiddlewaretoken")) input.value = token;
  show(status === 200 ? "connected" : status === 401 ? "signed-out" : NO_SERVER.includes(status) ? "unreachable" : "failed");
}

function leaveIfSignedOut() {
  if (state !== "signed-out" || performance.now() - stateSince < GRACE_MS || hasUnsavedWork()) return;
  location.assign(`${SIGN_IN_URL}?${new URLSearchParams({ next: location.pathname + location.search })}`);
}

export async function checkConnection() {
  try {
    const answer = await fetch(CHECK_URL, { signal: AbortSignal.timeout(PATIENCE_MS) });
    learn(answer.status, await answer.text());
  } catch {
    learn(0);
  }
  leaveIfSignedOut();
}

/** A form can be held back only during its submit event, so this one request is synchronous. */
function askAndWait() {
  const request = new XMLHttpRequest();
  request.open("GET", CHECK_URL, false);
  try {
    request.send();
    learn(request.status, request.responseText);
  } catch {
    learn(0);
  }
}

// The browser leaves the page when it sends a form, and a failure would then lose the typing.
window.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (event.defaultPrevented || !form.matches("[method=post]:not(#sign-out)")) return;
  const wasUnreachable = state === "unreachable"; // Then waiting could freeze the page.
  if (!wasUnreachable) askAndWait();
  if (state === "connected") return;
  event.preventDefault();
  notice.animate({ opacity: [0.2, 1] }, 400);
  if (!wasUnreachable) return;
  await checkConnection();
  if (state === "connected") form.requestSubmit(submitter);
});

document.addEventListener("input", ({ target }) => {
  if (target.form?.matches("[method=post], [hx-post]")) typedIn.add(target);
});

// htmx would go to the sign-in page at once, even for a request that it made in the background.
document.addEventListener("htmx:beforeOnLoad", (event) => {
  if (!event.detail.xhr.getResponseHeader("HX-Redirect")?.startsWith(SIGN_IN_URL)) return;
  event.preventDefault();
  show("signed-out");
});

document.addEventListener("htmx:sendError", () => show("unreachable"));
document.addEventListener("htmx:responseError", async ({ detail: { xhr, pathInfo } }) => {
  await checkConnection(); // This also renews the CSRF token, for another try.
  if (state !== "connected") return;
  show({ 403: "refused", 404: "gone" }[xhr.status] ?? "failed");
  failedPath = pathInfo.requestPath;
});
document.addEventListener("htmx:afterRequest", ({ detail: { successful, pathInfo } }) => {
  if (successful && pathInfo.requestPath === failedPath) show("connected");
});

function checkAgain() {
  if (["unreachable", "signed-out"].includes(state)) checkConnection();
}

setInterval(checkAgain, 2000);
window.addEventListener("focus", checkAgain);
notice.querySelector("button").addEventListener("click", () => show("connected"));
