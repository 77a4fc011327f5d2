// Joins C++ files into one text. Most of clang-tidy's time goes to the standard headers, which a
// batch of files reads only once.
import { readFileSync } from "node:fs";

const MOST_FILES = 14;

/** Each file that registers queries has this name for itself, and never uses it. */
const REGISTRATION = "kQueries";

/** @typedef {{ file: string, text: string, words: Set<string>, privateNames: string[] }} Part */

/** @type {(file: string) => Part} */
function partOf(file) {
  const text = readFileSync(file, "utf8");
  const hidden = text.match(/^namespace \{$.*?^\} {2}\/\/ namespace$/gms) ?? [];
  const declared = /^(?!TEST|namespace)[a-zA-Z[][^(={;\n]*?(\w+)(?: final)?(?: : .*)? ?[(={;]/gm;
  const privateNames = [...hidden.join("\n").matchAll(declared)].map((match) => match[1] ?? "");
  return {
    file,
    text,
    words: new Set(text.replace(/\/\/.*|"(?:\\.|[^"\n])*"/g, "").match(/(?<![.>\w])\w+/g)),
    privateNames: privateNames.filter((name) => name !== REGISTRATION),
  };
}

/** @type {(a: Part, b: Part) => boolean} */
const mayClash = (a, b) =>
  a.privateNames.some((name) => b.words.has(name)) ||
  b.privateNames.some((name) => a.words.has(name));

/**
 * Groups files whose private names seem to keep out of each other's way. It is only a guess, so
 * a batch may fail to compile.
 * @param {string[]} files
 */
export function batchesOf(files) {
  /** @type {Part[][]} */
  const batches = [];
  for (const part of files.map(partOf)) {
    const fitting = batches.find(
      (batch) => batch.length < MOST_FILES && !batch.some((other) => mayClash(part, other)),
    );
    if (fitting) fitting.push(part);
    else batches.push([part]);
  }
  return batches;
}

/** @param {Part[]} batch */
export const textOf = (batch) =>
  batch.map(({ text }, i) => text.replace(REGISTRATION, `${REGISTRATION}${i}`)).join("");

/**
 * @param {Part[]} batch
 * @param {number} line Of its text.
 */
export function placeOf(batch, line) {
  let rest = line;
  for (const { file, text } of batch) {
    const lines = text.split("\n").length - 1;
    if (rest <= lines) return `${file}:${rest}`;
    rest -= lines;
  }
  return `line ${line} of a batch`;
}
