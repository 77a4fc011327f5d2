import { afterEach, beforeEach, expect, test, vi } from "vitest";

vi.stubGlobal("location", new URL("https://page.test/"));
vi.stubGlobal("navigator", { onLine: true });
const { download, probe, readRange } = await import("./transfer.ts");

beforeEach(() => vi.useFakeTimers({ now: 0 }));
afterEach(() => vi.useRealTimers());

let hosts = 0;

/** Opens a file on a new host, which gives `answers` in turn. Where they end it hangs. */
function open(...answers: Response[]) {
  const seen = { times: [] as number[], wait: "", outcome: "" };
  vi.stubGlobal("fetch", async (_: string, { signal }: RequestInit) => {
    seen.times.push(Date.now());
    return answers.shift() ?? new Promise((_, fail) => signal?.addEventListener("abort", fail));
  });
  const controller = new AbortController();
  const target = {
    url: `https://host-${hosts++}.test/logs.zip`,
    followsRedirects: false,
    signal: controller.signal,
    onWait: (wait: string) => Object.assign(seen, { wait }),
  };
  probe(target, () => {}).then(
    () => Object.assign(seen, { outcome: "opened" }),
    (error) => Object.assign(seen, { outcome: error.message }),
  );
  return Object.assign(seen, { target, cancel: () => controller.abort() });
}

const busy = (status: number, headers: Record<string, string>) =>
  new Response("", { status, headers });

test("a host that hangs is mentioned within five seconds, and given up on after two tries", async () => {
  const seen = open();
  await vi.advanceTimersByTimeAsync(4000);
  expect(seen.wait).toMatch(/host-\d+.test is not answering/);
  await vi.advanceTimersByTimeAsync(57_000);
  expect(seen.outcome).toMatch(/sent nothing for 30 s/);
  expect(seen.times).toHaveLength(2);
});

test("a request that waits its turn is not mentioned while the host answers others", async () => {
  const queued = open();
  await vi.advanceTimersByTimeAsync(2000);
  vi.stubGlobal("fetch", async () => new Response("content"));
  const other = download({ ...queued.target, onWait() {} });
  await vi.advanceTimersByTimeAsync(2500);
  await other;
  expect(queued.wait).toBe("");
  await vi.advanceTimersByTimeAsync(4000);
  expect(queued.wait).toContain("is not answering");
});

test.each([
  [429, { "Retry-After": "20" }],
  [503, { "Retry-After": "Fri, 01 Jan 2100 00:00:20 GMT", Date: "Fri, 01 Jan 2100 00:00:00 GMT" }],
])("after %i with %o the host is left alone for that long", async (status, headers) => {
  const seen = open(busy(status, headers), new Response("content"));
  await vi.advanceTimersByTimeAsync(5500);
  expect(seen.wait).toMatch(/is busy. Trying again in 15 s/);
  await vi.advanceTimersByTimeAsync(15_000);
  await vi.waitFor(() => expect(seen.outcome).toBe("opened"));
  expect([seen.times, seen.wait]).toEqual([[0, 20_000], ""]);
});

test("a very long pause is reported instead, and a short one can be cancelled", async () => {
  const long = open(busy(503, { "Retry-After": "3600" }));
  await vi.advanceTimersByTimeAsync(1000);
  expect([long.times, long.outcome]).toEqual([[0], expect.stringContaining("in 60 minutes")]);
  const short = open(busy(429, { "Retry-After": "60" }));
  await vi.advanceTimersByTimeAsync(1000);
  short.cancel();
  await vi.advanceTimersByTimeAsync(1);
  expect(short.outcome).toBe("loading was cancelled");
});

test.each([
  ["a log that grew is read on", "old", "old+more+new", "more"],
  ["a longer log in its place is refused", "old", "new+mode+new", "it changed on the server"],
  ["any other file that grew is refused", null, "old+more+new", "it changed on the server"],
])("%s", async (_, start, content, expected) => {
  const { target } = open(new Response(""));
  vi.stubGlobal("fetch", async (_: string, { headers }: { headers: { Range: string } }) => {
    const [first, last] = headers.Range.match(/\d+/g).map(Number);
    const range = { "Content-Range": `bytes ${first}-${last}/${content.length}` };
    return new Response(content.slice(first, last + 1), { status: 206, headers: range });
  });
  const file = { size: 8, stamp: "", logStart: start && Buffer.from(start) };
  const outcome = readRange(target, file, 4, 4).then((bytes) => `${Buffer.from(bytes)}`, String);
  expect(await outcome).toContain(expected);
});
