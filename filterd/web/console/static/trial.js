// Trying a message, and reporting it.

import { ask } from "./api.js";
import { bar, byId, element, fill, percent, signed, toneOf, track, verdictOf } from "./elements.js";
import { marked, wordMarks } from "./marks.js";

const PARTS_LISTED = 6;
const REASONS = {
  model: "by the model",
  feedback: "by a report",
  too_long: "as too long: over 64 KiB",
};

// The message whose decision is shown. A report is about this, whatever has been typed since.
let shown;
let latest;
let thresholds = {};

// Not through the box's value, which would change the text's line breaks.
export function open(text) {
  byId("text").value = text;
  byId("trial").scrollIntoView({ block: "nearest" });
  check(text);
}

export function adapt(status) {
  thresholds = { Review: status.review_from, Block: status.block_from };
  fill("kind", new Option("Any kind", ""), ...status.kinds.map((kind) => new Option(kind, kind)));
  byId("report").disabled = !status.reports;
  if (!status.reports) fill("report-note", "Reports are off: filterd run needs the setting feedback_topic.");
}

function check(text) {
  const message = { text };
  for (const name of ["sender", "recipient", "channel"]) message[name] = byId(name).value.trim() || null;
  for (const id of ["report-note", "report-error"]) fill(id);
  byId("kind").value = "";
  return decide(message);
}

async function decide(message) {
  const asked = (latest = ask("console/check", message));
  // The old decision must not be reported by mistake meanwhile.
  byId("result").inert = true;
  byId("trial").ariaBusy = true;
  const [answer, error] = await asked.then((answer) => [answer], (error) => [null, error]);
  if (asked !== latest) return;
  byId("result").inert = byId("trial").ariaBusy = false;
  byId("result").hidden = !answer;
  fill("check-error", error?.message ?? "");
  if (answer) show((shown = message).text, answer);
}

function show(text, { decision, explanation, words, matched }) {
  const [verdict, tone] = verdictOf(decision);
  const reason = REASONS[decision.reason] ?? `by ${decision.reason.replace("rule:", "the rule ")}`;
  byId("result").className = tone;
  fill("verdict", verdict);
  fill("reason", ...(decision.category ? [element("b", "", decision.category), ", "] : []), reason);
  fill("score", percent(decision.score));
  fill("gauge", track(decision.score), ...Object.entries(thresholds).map(tick));

  const byRule = matched && [{ start: matched[0], end: matched[1], tone, strength: 1, title: reason }];
  fill("marked", marked(text, byRule ?? wordMarks(words)));
  const window = explanation.window === null ? "" : "A long text is judged by its worst part.";
  fill("scope", matched ? "The mark is what the rule matched." : window);

  const strongest = Math.abs(explanation.parts[0]?.log_odds);
  const listed = (parts) => parts.slice(0, PARTS_LISTED).map(({ text, log_odds }) =>
    bar(text, Math.abs(log_odds) / strongest, signed(log_odds), toneOf(log_odds)));
  fill("words", ...listed(explanation.parts.filter((part) => part.source === "word")));
  fill("patterns", ...listed(explanation.parts.filter((part) => part.source !== "word")));
}

function tick([name, score]) {
  const made = element("i");
  made.style.setProperty("--at", percent(score));
  made.title = `${name} from ${percent(score)}`;
  return made;
}

async function report(label) {
  const [message, asked] = [shown, latest];
  const category = (label === "spam" && byId("kind").value) || undefined;
  for (const id of ["report-note", "report-error"]) fill(id);
  try {
    const receipt = await ask("v1/feedback", { text: message.text, label, category });
    if (asked !== latest) return;
    await decide(message);
    fill("report-note", receipt.note);
  } catch (error) {
    fill("report-error", error.message);
  }
}

byId("trial").addEventListener("submit", (event) => {
  event.preventDefault();
  check(byId("text").value);
});
byId("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("trial").requestSubmit();
});
for (const button of byId("report").querySelectorAll("button")) {
  button.addEventListener("click", () => report(button.value));
}
