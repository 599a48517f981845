// Rates, from the differences between the totals that the page has been told.

import { byId, fill, number, percent } from "./elements.js";

const CHART_SECONDS = 120;
const RATE_SECONDS = 10;

let totals = [];

export function showRates({ time, actions: { block = 0, pass = 0 }, shadow }) {
  const now = { time, all: block + pass, blocked: block };
  // A restart takes the totals back.
  const last = totals.at(-1);
  if (last && (now.all < last.all || time <= last.time)) totals = [];
  totals = [...totals.filter((old) => time - old.time <= CHART_SECONDS), now];

  const lately = between(totals.find((old) => time - old.time <= RATE_SECONDS), now);
  fill("rate", Number.isFinite(lately.all) ? number(lately.all) : "–");
  fill("blocked", lately.all ? percent(lately.blocked / lately.all) : "–");
  fill("blocked-label", shadow ? "would be blocked" : "blocked");
  fill("total", number(now.all));
  draw(totals.slice(1).map((later, index) => between(totals[index], later)), time);
}

function between(earlier, later) {
  const rate = (name) => (later[name] - earlier[name]) / (later.time - earlier.time);
  return { time: later.time, all: rate("all"), blocked: rate("blocked") };
}

function draw(rates, now) {
  const peak = Math.max(0, ...rates.map((rate) => rate.all));
  const seconds = now - (rates[0]?.time ?? now);
  const x = (rate) => 1 - (now - rate.time) / (seconds || 1);
  for (const name of ["all", "blocked"]) {
    const points = rates.map((rate) => `${x(rate)},${1 - (0.9 * rate[name]) / (peak || 1)}`);
    byId(`chart-${name}`).setAttribute("points", ["0,1", ...points, "1,1"].join(" "));
  }
  fill("chart-caption", `Passed and blocked in the last ${Math.round(seconds)} s. The peak is ${number(peak)} a second.`);
}
