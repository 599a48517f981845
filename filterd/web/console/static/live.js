// The state of the service, asked for again and again.

import { ask } from "./api.js";
import { bar, byId, element, fill, number, percent } from "./elements.js";
import { showRates } from "./rates.js";
import { allow } from "./recent.js";
import { adapt } from "./trial.js";

const EVERY_MILLISECONDS = 1000;
const PATIENCE_MILLISECONDS = 5000;
const BARS = 6;

const cell = (content, className = "") => element("td", className, content);
const figure = (content) => cell(content, "number");

function showTraffic(status) {
  showRates(status);
  fill("lag", status.lag === null ? "–" : number(status.lag));
  fill("lag-label", status.lag === null ? "Kafka lag" : "records behind");
  fill("categories", ...bars(status.categories, "spam"));
  fill("reasons", ...bars(status.reasons, "ham"));
}

function bars(counts, tone) {
  const rows = Object.entries(counts).sort(([, one], [, other]) => other - one);
  if (rows.length > BARS) {
    const rest = rows.splice(BARS - 1);
    rows.push([`${rest.length} others`, rest.reduce((sum, [, count]) => sum + count, 0)]);
  }
  const most = Math.max(...rows.map(([, count]) => count));
  const brief = (count) => count.toLocaleString("en", count < 1e5 ? {} : { notation: "compact" });
  return rows.map(([name, count]) => bar(name, count / most, brief(count), tone));
}

function showCampaigns({ campaigns, blocks_campaigns, time }) {
  byId("campaign-table").hidden = !campaigns.length;
  fill("campaigns", ...campaigns.flatMap((campaign) => campaignRows(campaign, time)));
  const handling = blocks_campaigns ? "Campaigns are blocked." : "Campaigns are only named. --block-campaigns blocks them.";
  fill("campaign-note", campaigns.length ? handling : "None now. A campaign is one text, flagged for review, from many senders.");
}

function campaignRows({ id, category, messages, senders, blocked, last_seen, text }, now) {
  const row = element(
    "tr", "",
    cell(element("code", "", id)),
    cell(category ?? "–"),
    figure(number(messages)),
    figure(`≈ ${number(senders)}`),
    figure(number(blocked)),
    figure(ago(now - last_seen)),
  );
  if (text === null) return [row];
  const sample = cell(element("bdi", "", text), "sample");
  sample.colSpan = row.cells.length;
  return [row, element("tr", "", sample)];
}

function ago(seconds) {
  if (seconds < 60) return "now";
  return seconds < 7200 ? `${Math.round(seconds / 60)} min ago` : `${Math.round(seconds / 3600)} h ago`;
}

function showInUse(status) {
  const { in_use, reports } = status;
  const id = (name) => (in_use[name] ? [element("code", "", in_use[name])] : null);
  const from = ([name, score]) => `${name} ${score === "pass" ? "passes" : `from ${percent(score).replace(".0%", "%")}`}`;
  const channels = Object.entries(status.channels).map(([name, { block_from, thresholds }]) => {
    const all = block_from === null ? [] : [["block", block_from]];
    return `${name}: ${[...all, ...Object.entries(thresholds)].map(from).join(", ")}`;
  });
  const usual = [["Review", status.review_from], ["block", status.block_from]];
  const facts = {
    Model: id("model"),
    Candidate: id("candidate"),
    Thresholds: [[[...usual, ...Object.entries(status.thresholds)].map(from).join(", "), ...channels].join("; ")],
    Reports: [reports ? `${number(reports.spam ?? 0)} spam, ${number(reports.ham ?? 0)} ham` : "Off"],
    Rules: id("rules") ?? ["None"],
  };
  fill("in-use", ...Object.entries(facts).flatMap(([name, value]) =>
    value ? [element("dt", "", name), element("dd", "", ...value)] : []));
  byId("rule-table").hidden = !status.rules.length;
  fill("rules", ...status.rules.map(({ name, allows, conditions }) => element(
    "tr", "",
    cell(name),
    cell(element("span", `pill ${allows ? "ham" : "spam"}`, allows ? "allow" : "block")),
    cell(Object.entries(conditions).map(([kind, size]) => `${kind} (${number(size)})`).join(" and ")),
    figure(number(status.reasons[`rule:${name}`] ?? 0)),
  )));
}

function showWarnings({ shadow, refused, reports_failing }) {
  const warnings = refused.map((file) => `The new ${file} file was refused: see the log`);
  if (reports_failing) warnings.push("New reports cannot be read: see the log");
  if (shadow) warnings.push("Shadow mode: every message passes");
  fill("warnings", ...warnings.map((warning) => element("span", "pill review", warning)));
}

function showConnection(error) {
  byId("connection").className = `pill ${error ? "spam" : "ham"}`;
  byId("live").classList.toggle("stale", Boolean(error));
  fill("connection", error?.message ?? "Live");
}

async function update() {
  try {
    const status = await ask("console/status", undefined, PATIENCE_MILLISECONDS);
    for (const show of [showTraffic, showCampaigns, showInUse, showWarnings, adapt]) show(status);
    allow(status.shows_text);
    showConnection();
  } catch (error) {
    showConnection(error);
  }
  // A tab that nobody sees gets no frames, and so asks nothing.
  setTimeout(() => requestAnimationFrame(update), EVERY_MILLISECONDS);
}

update();
