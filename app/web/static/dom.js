// Building elements. Text is always added as text, never read as markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const [key, text] of Object.entries(value)) element.style.setProperty(key, text);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** The tables in an element that can scroll sideways, each with the label of its card. */
const scrollers = (element) => [...element.querySelectorAll(".scrolls")].map((one) => [one.closest("[aria-label]")?.ariaLabel, one]);

/** Replace an element's children. A table that takes the place of another is scrolled as far as that was. */
export function fill(element, ...children) {
  const scrolled = new Map(scrollers(element).map(([label, one]) => [label, one.scrollLeft]));
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  if (scrolled.size) for (const [label, one] of scrollers(element)) one.scrollLeft = scrolled.get(label) ?? 0;
  return element;
}

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const classes = (...names) => names.filter(Boolean).join(" ");

export const button = (label, onclick, attributes = {}) =>
  html("button", { type: "button", onclick, ...attributes }, label);

/** A button that shows only a sign, such as an arrow. The label says what it does. */
export const signButton = (sign, label, onclick) => button(sign, onclick, { "aria-label": label, title: label });

export const card = (title, ...children) =>
  html("section", { class: "card", "aria-label": title }, html("h2", {}, title), children);

export const quiet = (...children) => html("p", { class: "quiet" }, children);

/** A sentence from the server, in which backticks mark a command. */
export const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? html("code", {}, part) : part));

/** A player's name, which may be a long path with options. A line may end between their parts. */
export const breakable = (name) => name.split(/(?=@)|(?<=[/,=])/).map((part, index) => [index > 0 && html("wbr"), part]);

/** `choices` has a [value, label] for each option. */
export function select(label, choices, chosen, choose) {
  const options = choices.map(([value, text]) => html("option", { value, selected: value === chosen }, text));
  return html("select", { "aria-label": label, onchange: (event) => choose(event.target.value) }, options);
}

export function table(headings, rows, attributes = {}) {
  const head = html("thead", {}, html("tr", {}, headings.map((text) => html("th", { scope: "col" }, text))));
  return html("div", { class: "scrolls" }, html("table", attributes, head, html("tbody", {}, rows)));
}

export const row = (...cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell)));

/** Run `redraw`, and give the focus back to the element of the same label, if it was replaced. */
export function keepingFocus(redraw) {
  const focused = document.activeElement;
  const label = focused?.getAttribute("aria-label");
  redraw();
  if (label && !focused.isConnected) {
    document.querySelector(`[aria-label="${CSS.escape(label)}"]`)?.focus({ preventScroll: true });
  }
}
