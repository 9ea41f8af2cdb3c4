// Fields that take a typed time get the browser's date picker, and the address gets real dates.

const ISO_DATE = /^\d{4}-\d\d-\d\d/;
const TIME_OF_DAY = / \d\d?:\d\d(:\d\d)?$/;

function addPicker(field) {
  const holder = document.getElementById("date-picker").content.firstElementChild.cloneNode(true);
  const [button, picker] = holder.children;
  button.ariaLabel = `Choose a date: ${field.labels[0]?.textContent.trim() ?? field.name}`;
  const hadFocus = document.activeElement === field;
  field.replaceWith(holder);
  holder.prepend(field);
  if (hadFocus) field.focus();

  // The picker lies unseen over the button, because Safari on iOS opens it only when it is touched.
  button.onclick = picker.onclick = () => {
    picker.value = field.value.match(ISO_DATE)?.[0] ?? "";
    picker.showPicker?.();
  };
  picker.oninput = (event) => event.stopPropagation();
  picker.onchange = (event) => {
    event.stopPropagation();
    field.value = picker.value && picker.value + (field.value.match(TIME_OF_DAY)?.[0] ?? "");
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
  };
}

function start() {
  for (const field of document.querySelectorAll(":not(.dated) > input[data-date]")) addPicker(field);
  const zones = document.querySelector("datalist#zones:empty");
  zones?.append(...["UTC", ...Intl.supportedValuesOf("timeZone")].map((name) => new Option(name)));
}

start();
document.addEventListener("htmx:afterSwap", start);

// A link that is copied from the address bar then means the same later, and in another zone.
const period = document.querySelector("[data-period]")?.dataset.period;
const address = new URL(location);
if (period && (address.searchParams.get("from") || address.searchParams.get("to"))) {
  for (const [name, value] of new URLSearchParams(period)) address.searchParams.set(name, value);
  history.replaceState(history.state, "", address);
}
