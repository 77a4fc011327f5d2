import { expect, test } from "vitest";
import { figureOf } from "./figure.ts";

const measure = (text, { sizePx }) => text.length * sizePx * 0.6;

function figure(labels, plan = {}, scene = {}) {
  const points = { x: Float64Array.of(0, 1), y: Float64Array.of(0, 1) };
  const lines = labels.map((label) => ({ label, colour: "red", ...points }));
  const usual = { title: "T", xLabel: "X", yLabel: "Y", notes: [], width: 320, height: 300 };
  const made = figureOf(
    { lines, xName: "step", zoom: null, ...scene },
    { ...usual, ...plan },
    measure,
  );
  const texts = [...made.svg.matchAll(/<text x="(\S+)" y="(\S+)"[^>]*>([^<]*)/g)].map(
    ([, x, y, text]) => ({ x: Number(x), y: Number(y), text }),
  );
  return { ...made, texts };
}

test("a figure has the size that was asked for", () => {
  expect(figure(["a", "b"], { notes: ["A note."] })).toMatchObject({ width: 320, height: 300 });
});

test("long texts wrap and lose no letter, and the figure grows to hold them", () => {
  const labels = Array.from({ length: 12 }, (_, i) => `${"w".repeat(50)}${i}`);
  const { texts, height } = figure(labels, { notes: ["many words ".repeat(20)] });
  const own = texts.filter(({ text }) => /w/.test(text));
  expect(own.map(({ text }) => text.replaceAll(" ", "")).join("")).toBe(
    labels.join("") + "manywords".repeat(20),
  );
  for (const { x, y, text } of own) {
    expect(x + measure(text, { sizePx: 11 })).toBeLessThanOrEqual(320);
    expect(y).toBeLessThan(height);
  }
  expect(new Set(own.map(({ y }) => y)).size).toBe(own.length);
});

test("a figure explains its markers, if it has any", () => {
  const said = (scene) =>
    figure(["a"], {}, scene)
      .texts.map(({ text }) => text)
      .filter((text) => /mark/.test(text));
  expect(said({})).toEqual([]);
  expect(said({ yLimits: { to: 0.5 } })).toEqual(["Triangles mark values off the axis."]);
  expect(said({ yLimits: { to: 0.5 }, zoom: { from: 0, to: 0.4 } })).toEqual([]);
});
