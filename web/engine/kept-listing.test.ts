import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { KeptListing, newNotes } from "./kept-listing.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function listed(count) {
  const disk = { modified: Date.now() - 60_000, checks: 0, isLost: false };
  const notes = newNotes();
  notes.folderTimes.push(async () => {
    disk.checks++;
    if (disk.modified === undefined) throw new Error("no time");
    return disk.modified;
  });
  const find = async () => (disk.isLost ? Promise.reject(new Error("gone")) : {});
  const listing = { name: "logs", paths: Array(count).fill("a"), problems: ["of listing"], find };
  const kept = new KeptListing(listing, notes);
  listing.problems.push("of the first survey");
  async function lookAfter(seconds) {
    vi.advanceTimersByTime(seconds * 1000);
    return kept.reuse(async (copy) => {
      await copy.find("a").catch(() => {});
      copy.problems.push("of this survey");
      return copy.problems;
    });
  }
  return { disk, lookAfter };
}

test("a small folder is listed at every look", async () => {
  expect(await listed(1000).lookAfter(5)).toBeUndefined();
});

test("a large one is kept while its folders' times stand, and for ten minutes at most", async () => {
  const { disk, lookAfter } = listed(200_000);
  for (let seconds = 5; seconds < 600; seconds += 5)
    expect(await lookAfter(5)).toEqual(["of listing", "of this survey"]);
  expect(disk.checks).toBe(19);
  expect(await lookAfter(5)).toBeUndefined();
});

test.each([
  ["a new entry", () => Date.now()],
  ["a folder without a time", () => undefined],
])("%s has it listed anew within half a minute", async (_, timeNow) => {
  const { disk, lookAfter } = listed(1_000_000);
  disk.modified = timeNow();
  expect(await lookAfter(29)).toBeDefined();
  expect(await lookAfter(1)).toBeUndefined();
});

test("a file that is gone has it listed anew at once", async () => {
  const { disk, lookAfter } = listed(200_000);
  disk.isLost = true;
  expect(await lookAfter(1)).toBeUndefined();
});
