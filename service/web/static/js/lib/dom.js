// Builds elements. Strings only ever become text nodes or attribute values, so a name can never become markup.

const SVG = "http://www.w3.org/2000/svg";

/** `h("button.primary", { onclick }, "Play")`. Attributes and children that are null or false are left out. */
export const h = (...args) => build((tag) => document.createElement(tag), ...args);

/** The same as `h`, for SVG. */
export const s = (...args) => build((tag) => document.createElementNS(SVG, tag), ...args);

export const $ = (selector) => document.querySelector(selector);

function build(create, selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach((entry) => element.style.setProperty(...entry));
    else element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

/**
 * Replaces only what differs, so that a refresh does not swallow a tap or move the focus. A button that is kept keeps
 * its listeners too, so two buttons that do different things must differ in their text or attributes.
 */
export function fill(parent, ...children) {
  const wanted = present(children).map((child) => (child instanceof Node ? child : new Text(child)));
  const existing = [...parent.childNodes];
  wanted.forEach((child, index) => {
    const old = existing[index];
    if (!old) parent.append(child);
    else if (old.isEqualNode(child)) return;
    else if (old.nodeName !== "BUTTON" && old.cloneNode().isEqualNode(child.cloneNode()))
      fill(old, ...child.childNodes);
    else old.replaceWith(child);
  });
  existing.slice(wanted.length).forEach((child) => child.remove());
}

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** What a view shows in place of data that it does not have. */
export const empty = (title, reason) => h("div.empty", {}, h("strong", {}, title), reason && h("p", {}, reason));

/** A row of buttons, of which one is chosen. `options` holds [value, label] pairs. */
export function choice(label, options, chosen, onChoose) {
  const button = ([value, text]) =>
    h("button", { type: "button", "aria-pressed": String(value === chosen), onclick: () => onChoose(value) }, text);
  return h("div.choice", { role: "group", "aria-label": label }, options.map(button));
}
