/** Makes elements. Strings become text nodes, so that nothing in a bank is ever read as HTML. */

/** Part of the page, and what brings it up to date on each frame. */
export interface Widget {
  node: HTMLElement;
  update(): void;
}

export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

export function byId<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function button(text: string, action: () => void): HTMLButtonElement {
  return Object.assign(make("button", "", text), { type: "button" as const, onclick: action });
}

/** A button that is lit while `isOn`. */
export function toggle(text: string, isOn: () => boolean, action: () => void): Widget {
  const node = button(text, action);
  return { node, update: () => setAttribute(node, "aria-pressed", String(isOn())) };
}

export function group(className: string, widgets: Widget[]): Widget {
  const node = make("div", className, ...widgets.map((widget) => widget.node));
  return { node, update: () => widgets.forEach((widget) => widget.update()) };
}

/** None, if it would be empty. */
export function section(title: string, className: string, widgets: Widget[]): Widget[] {
  const body = group(className, widgets);
  return widgets.length === 0 ? [] : [{ ...body, node: make("section", "", make("h2", "", title), body.node) }];
}

/** This and the next leave alone what has not changed, which a screen reader would otherwise say again. */
export function setText(node: HTMLElement, text: string): void {
  if (node.textContent !== text) node.textContent = text;
}

export function setAttribute(node: HTMLElement, name: string, value: string): void {
  if (node.getAttribute(name) !== value) node.setAttribute(name, value);
}
