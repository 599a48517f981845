// Building the page. Strings only ever become text nodes, so no message can become markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// What has not changed is left alone, so that a selection in it outlasts an update.
export function fill(id, ...children) {
  const fresh = byId(id).cloneNode();
  fresh.append(...children);
  if (!fresh.isEqualNode(byId(id))) byId(id).replaceChildren(...fresh.childNodes);
}

export const percent = (share) => `${(100 * share).toFixed(1)}%`;
export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 1 : 0 });
export const signed = (odds) => (odds < 0 ? "−" : "+") + Math.abs(odds).toFixed(2);
export const toneOf = (odds) => (odds > 0 ? "spam" : "ham");

export function track(share) {
  const made = element("span", "bar");
  made.style.setProperty("--share", percent(share));
  return made;
}

export function bar(label, share, figure, tone) {
  return element("li", tone, element("bdi", "", label), track(share), element("span", "", figure));
}

// The words for a decision, and their tone.
export function verdictOf({ action, shadow, review }) {
  if (action === "block") return ["Block", "spam"];
  if (shadow === "block") return ["Would block", "spam"];
  return review ? ["Pass, for review", "review"] : ["Pass", "ham"];
}
