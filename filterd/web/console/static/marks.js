// A message as it was typed, with the causes of its decision marked.

import { element, signed, toneOf } from "./elements.js";

// Log-odds below which a word is left unmarked, as a share of the strongest word's.
const FAINTEST = 0.2;
// Named where they stand, since they hide in words or turn the text around.
const UNSEEN = /(?![\t\n\r])[\p{Cc}\p{Cs}\p{Default_Ignorable_Code_Point}]/gu;
// Emoji and some scripts need such characters to be drawn.
const SHAPED = /\p{Extended_Pictographic}|\u20e3|^(?![\p{sc=Latin}\p{sc=Han}\p{sc=Cyrillic}])\p{L}\p{M}*[\u200c\u200d]/u;
// Drawing more would freeze the page, and the model reads no more.
const MOST_SHOWN = 65_536;
// Intl.Segmenter copies the whole text for each one.
const GRAPHEME = /\p{RGI_Emoji}|\p{Any}\p{M}*[\u200c\u200d]?/gv;

// Each mark is {start, end, tone, strength, title}, and counts in code points.
export function wordMarks(words) {
  const strongest = words.reduce((most, [, , odds]) => Math.max(most, Math.abs(odds)), 0);
  return words
    .map(([start, end, odds]) => (
      { start, end, tone: toneOf(odds), strength: Math.abs(odds) / strongest, title: signed(odds) }
    ))
    .filter((mark) => mark.strength >= FAINTEST);
}

export function marked(text, marks) {
  const covering = [];
  for (const mark of marks) for (let at = mark.start; at < mark.end; at++) covering[at] = mark;
  const runs = [];
  let at = 0;
  // By graphemes, so that no mark ends inside an emoji or before an accent.
  for (const [segment] of text.slice(0, MOST_SHOWN).matchAll(GRAPHEME)) {
    const mark = covering.slice(at, (at += [...segment].length)).find(Boolean);
    if (!runs.length || mark !== runs.at(-1).mark) runs.push({ mark, text: "" });
    runs.at(-1).text += SHAPED.test(segment) ? segment : segment.replace(UNSEEN, named);
  }
  const whole = element("bdi");
  for (const run of runs) whole.append(run.mark ? drawn(run.mark, run.text) : run.text);
  if (text.length > MOST_SHOWN) whole.append("…");
  return whole;
}

function named(char) {
  return `‹U+${char.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}›`;
}

function drawn({ tone, strength, title }, text) {
  const mark = element("mark", tone, text);
  mark.style.setProperty("--strength", strength);
  mark.title = title;
  return mark;
}
