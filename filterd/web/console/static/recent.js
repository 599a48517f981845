// The last flagged messages. The list holds still until it is refreshed, so that it can be read.

import { ask } from "./api.js";
import { byId, element, fill, verdictOf } from "./elements.js";
import { open } from "./trial.js";

const PREVIEWED = 200;

export function allow(showsText) {
  const wasAllowed = !byId("refresh").hidden;
  byId("refresh").hidden = !showsText;
  if (showsText && !wasAllowed) refresh();
  if (!showsText) {
    fill("recent");
    fill("recent-note", "No text of the traffic is kept. The setting console_text keeps the last flagged ones.");
  }
}

async function refresh() {
  try {
    const sightings = await ask("console/recent");
    byId("recent").replaceChildren(...sightings.map(row));
    fill("recent-note", sightings.length ? "" : "None yet.");
  } catch (error) {
    fill("recent-note", error.message);
  }
}

function row({ time, text, decision }) {
  const [verdict, tone] = verdictOf(decision);
  const button = element(
    "button", "",
    element("span", `pill ${tone}`, verdict),
    element("bdi", "", text.slice(0, PREVIEWED)),
    element("span", "aside", new Date(1000 * time).toLocaleTimeString("en-GB")),
  );
  button.title = `Decided by ${decision.reason}`;
  button.addEventListener("click", () => open(text));
  return element("li", "", button);
}

byId("refresh").addEventListener("click", refresh);
