import { statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FRAMES_TYPE, MOST_REQUEST_BYTES, REQUEST_ID } from "../../web/engine/launcher-wire.ts";
import { startLauncher } from "../support/launcher.mjs";
import { EVENT_FILE, event, makeFolder, makeRuns } from "../support/records.mjs";
import { f32, safetensors } from "../support/safetensors.mjs";

const RUN = [event.version(), event.scalar("loss", 0, 1)];
const NEWS = { session: "", revision: 0, max_age_s: 0, wait_ms: 0 };

test("only its own host and origin get an answer", async () => {
  const { get, post } = await startLauncher([makeRuns({ run: RUN })]);
  const statusOf = async (headers, path = "/data/runs") => (await get(path, { headers })).status;
  for (const Host of ["localhost:16006", "LOCALHOST", "127.0.0.1:1", "[::1]:2", "tb.localhost"]) {
    expect(await statusOf({ Host }), Host).toBe(200);
  }
  for (const Host of ["a.test", "localhost.a.test", "127.0.0.1.a.test", "a.test@localhost"]) {
    expect([await statusOf({ Host }), await statusOf({ Host }, "/")], Host).toEqual([403, 403]);
  }
  for (const headers of [
    { Origin: "http://a.test" },
    { Origin: "null" },
    { Origin: "http://localhost:1" },
    { "Sec-Fetch-Site": "cross-site" },
    { "Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "navigate" },
  ]) {
    expect(await statusOf(headers)).toBe(403);
    expect((await post("news", [NEWS], headers)).status).toBe(403);
  }
  const link = { "Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate" };
  expect(await statusOf(link, "/")).toBe(200);
  const proxied = { "Sec-Fetch-Site": "same-origin", Origin: "https://proxy.test" };
  const { status, headers } = await post("news", [NEWS], proxied);
  expect([status, headers["access-control-allow-origin"]]).toEqual([200, undefined]);
  expect((await post("news", [NEWS], { "Content-Type": "text/plain" })).status).toBe(415);
  expect(await statusOf({ "Service-Worker": "script" }, "/icon.svg")).toBe(404);
});

test("links to runs are followed without loops, and bring nothing else", async () => {
  const top = makeFolder({
    "private.txt": "private",
    [`logs/run/${EVENT_FILE}`]: RUN,
    "logs/run/plugins/p/asset.txt": "own asset",
    "logs/notes.txt": "private",
    [`elsewhere/${EVENT_FILE}`]: RUN,
    "elsewhere/plugins/p/asset.txt": "linked asset",
    "elsewhere/notes.txt": "private",
    "other/notes.txt": "private",
  });
  const link = (target, path) => symlinkSync(join(top, target), join(top, "logs", path));
  link("elsewhere", "linked");
  link("logs", "run/loop");
  link("private.txt", "run/plugins/p/leak.txt");
  link("other", "run/plugins/q");
  link("private.txt", "run/tfevents.leak");
  link("private.txt", "saved_model.pb");
  const state = () =>
    ["logs/run", "logs", "elsewhere"].map((path) => statSync(join(top, path)).mtimeMs);
  const before = state();
  const { get, post, news } = await startLauncher([join(top, "logs")]);

  expect((await get("/data/runs")).json()).toEqual(["linked", "run"]);
  expect((await post("file", ["run/plugins/p/asset.txt"])).text).toBe("own asset");
  expect((await post("file", ["linked/plugins/p/asset.txt"])).text).toBe("linked asset");
  for (const path of [
    ...["../private.txt", join(top, "private.txt"), "run/../../private.txt", "notes.txt"],
    ...["linked/notes.txt", "run/plugins/p/leak.txt", "run/plugins/q/notes.txt"],
    ...["run/tfevents.leak", "saved_model.pb", "run", "", "__proto__", { path: "private.txt" }],
  ]) {
    expect((await post("file", [path])).status, JSON.stringify(path)).toBe(404);
  }
  for (const path of ["/../node/cli.js", "/%2e%2e/node/cli.js", "/notes.txt", "/assets/"]) {
    expect((await get(path)).status, path).toBe(404);
  }
  const { problems, contents } = await news();
  expect(problems).toMatchObject([{ code: "outside", path: "saved_model.pb" }]);
  expect(contents.paths).not.toContain("notes.txt");
  for (const method of ["PUT", "DELETE", "POST"]) {
    expect((await get("/index.html", { method })).status).toBe(405);
  }
  expect(state()).toEqual(before);
});

test("a page can ask its units, but not open, close or change them", async () => {
  const { news, ask } = await startLauncher([makeRuns({ run: RUN })]);
  const [{ handle }] = (await news()).changed;
  const names = ["unit.close", "unit.open", "unit.begin_file", "discover", "run.sample", "no.such"];
  const outcomes = await ask(
    ...names.map((name) => ({ handle, name })),
    ...[null, 7, { handle, name: "run.metric_stats", args: { series: [99] } }],
    { handle: handle + 1, name: "run.summary" },
    { handle, name: "run.summary" },
  );
  expect(outcomes.pop().reply.tags[0].points).toBe(1);
  expect(outcomes.pop().problem.code).toBe("replaced");
  expect(outcomes.map(({ problem }) => problem?.code)).toEqual(Array(9).fill("bad_request"));
});

test("requests are bounded, and a bad one harms no other", async () => {
  const { get, post } = await startLauncher([makeRuns({ run: RUN })]);
  const statusOf = async (path, body, headers = {}) => {
    const all = { "Content-Type": FRAMES_TYPE, ...headers };
    return (await get(`/engine/${path}`, { method: "POST", headers: all, body })).status;
  };
  expect(await statusOf("ask", "", { "Content-Length": MOST_REQUEST_BYTES + 1 })).toBe(413);
  const endless = Buffer.alloc(66_000, 255);
  expect(await statusOf("news", endless, { "Transfer-Encoding": "chunked" })).toBe(413);
  expect((await post("ask", Array(2049).fill(0))).status).toBe(413);
  expect(await statusOf("ask", Buffer.alloc(20, 255))).toBe(400);
  expect(await statusOf("ask", Buffer.from([1, 0, 0, 0, 0, 0, 0, 0, 123]))).toBe(400);
  expect((await post("news", [{ session: 1 }])).status).toBe(400);
  const repeated = () => statusOf("ask", "", { [REQUEST_ID]: "same" });
  expect([await repeated(), await repeated()]).toEqual([200, 503]);
  expect((await get("/data/runs")).json()).toEqual(["run"]);
});

test("a snapshot in Hugging Face's cache is served, but only with the blobs of its repository", async () => {
  const [blob, weights] = ["ab".repeat(32), safetensors({ w: f32([1]) })];
  const top = makeFolder({
    "models--a/snapshots/1/config.json": "{}",
    [`models--a/blobs/${blob}`]: weights,
    "models--a/blobs/notes": weights,
    [`models--b/blobs/${blob}`]: weights,
  });
  const snapshot = join(top, "models--a/snapshots/1");
  symlinkSync(`../../blobs/${blob}`, join(snapshot, "model.safetensors"));
  symlinkSync("../../blobs/notes", join(snapshot, "notes.safetensors"));
  symlinkSync(`../../../models--b/blobs/${blob}`, join(snapshot, "other.safetensors"));
  const { problems, contents } = await (await startLauncher([snapshot])).news();
  expect(contents.units).toEqual([{ kind: "checkpoint", name: "model.safetensors" }]);
  expect(problems.map(({ code, path }) => `${code} ${path}`)).toEqual([
    "outside notes.safetensors",
    "outside other.safetensors",
  ]);
});
