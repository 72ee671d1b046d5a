// Building the page. Text goes in only as text nodes, so none can become markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} properties or just the class
 * @param {Child[]} children
 */
export function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  if (typeof properties !== "string") Object.assign(element, properties);
  else if (properties) element.className = properties;
  fill(element, ...children);
  return element;
}

/** @type {(element: Element, ...children: Child[]) => void} */
export const fill = (element, ...children) =>
  element.replaceChildren(...children.flatMap((child) => child || []));

/** @type {<T extends Element>(selector: string, kind: new () => T, root?: ParentNode) => T} */
export function find(selector, kind, root = document) {
  const element = root.querySelector(selector);
  if (!(element instanceof kind)) throw new Error(`The page has no ${selector}.`);
  return element;
}

/** @param {string} id */
export const byId = (id) => find(`#${id}`, HTMLElement);

/** @param {string} id */
export const inputById = (id) => find(`#${id}`, HTMLInputElement);

/** @param {[Child, Child][]} rows Those without a value are left out. */
export const facts = (rows) => make("dl", "facts", ...rows.flatMap(([name, value]) =>
  value ? [make("dt", "", name), make("dd", "", value)] : []));

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export const section = (title, ...children) =>
  make("section", "", make("h2", "", title), ...children);

/**
 * Marks one button of a list as the chosen one.
 * @type {(list: Element, index: number) => void}
 */
export function press(list, index) {
  [...list.children].forEach((button, i) => button.setAttribute("aria-pressed", `${i === index}`));
}

/** Text with a button that copies it. @param {string} text */
export function snippet(text) {
  const block = make("pre", { tabIndex: 0 }, text);
  const button = make("button", {}, "Copy");
  button.onclick = () => {
    // navigator.clipboard does not exist over plain HTTP, which is how a LAN reaches the service.
    getSelection()?.selectAllChildren(block);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  };
  return make("div", "snippet", block, button);
}
