import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { REQUEST_ID } from "../../web/engine/launcher-wire.ts";
import { startLauncher } from "../support/launcher.mjs";
import { event, makeRuns } from "../support/records.mjs";

const NEWS = { session: "", revision: 0, max_age_s: 0, wait_ms: 0 };
const BROWSER = { Accept: "text/html,*/*" };

async function start(flags = [], env = {}) {
  const launcher = await startLauncher(
    [makeRuns({ run: [event.scalar("a", 0, 1)] }), ...flags],
    env,
  );
  const statusOf = async (headers = {}, path = "/data/runs") =>
    (await launcher.get(path, { headers })).status;
  const cookie = async () =>
    (await launcher.get(`/?token=${launcher.token}`)).headers["set-cookie"][0].split(";")[0];
  return { ...launcher, statusOf, cookie };
}

test("with --auth=always only the token opens anything: in the address, a header or the cookie", async () => {
  const { token, printed, address, get, post, statusOf, cookie, port } = await start([
    ...["--auth=always", "--window_title=Secret plan"],
  ]);
  expect(printed).toBe(`${address}?token=${token}`);
  expect(token).toMatch(/^[\da-f]{48}$/);
  for (const path of ["/", "/index.html", "/events", "/data/runs", "/data/logdir", "/nothing"]) {
    expect(await statusOf({}, path), path).toBe(401);
  }
  for (const route of ["news", "ask", "file"]) expect((await post(route, [NEWS])).status).toBe(401);
  for (const wrong of ["", token.slice(1), `${token}0`, token.toUpperCase()]) {
    expect(await statusOf({}, `/data/runs?token=${wrong}`)).toBe(401);
    expect(await statusOf({ Authorization: `Bearer ${wrong}` })).toBe(401);
    expect(await statusOf({ Cookie: `tensorloupe-${port}=${wrong}` })).toBe(401);
    expect((await get(`/?token=${wrong}`)).headers["set-cookie"]).toBeUndefined();
  }
  expect((await get(`/data/runs?token=${token}`)).json()).toEqual(["run"]);
  expect(await statusOf({}, `/?token=${token}`)).toBe(200);
  for (const scheme of ["Bearer", "token"]) {
    expect(await statusOf({ Authorization: `${scheme} ${token}` })).toBe(200);
  }
  expect(await statusOf({ Cookie: `a=b; tensorloupe-${port}=stale; ${await cookie()}` })).toBe(200);
  // The app's own files tell nothing, and an open page needs them after a restart.
  expect(await statusOf({}, "/icon.svg")).toBe(200);

  expect((await get("/data/runs")).text).toContain("Authorization: Bearer TOKEN");
  const refused = await get("/?token=<script>", { headers: BROWSER });
  expect(refused.text).toMatch(/It printed an address.*not the token.*<form>/s);
  expect(refused.text).not.toMatch(new RegExp(`${token}|Secret plan|<script`));
});

test("a browser trades the token for a cookie, and is sent on without it", async () => {
  const { token, get, port } = await start(["--path_prefix=/tb"]);
  const visit = (path, headers = {}) => get(path, { headers: { ...BROWSER, ...headers } });
  const { status, headers } = await visit(`/tb/?url=a.zip&token=${token}`);
  expect([status, headers.location]).toEqual([302, "./?url=a.zip"]);
  expect(headers["referrer-policy"]).toBe("no-referrer");
  const [cookie] = headers["set-cookie"];
  expect(cookie).toMatch(
    new RegExp(`^tensorloupe-${port}=\\w+; Max-Age=\\d+; HttpOnly; SameSite=Lax$`),
  );
  expect(cookie).not.toContain(token);
  const tunnelled = { Host: "localhost:16006", "X-Forwarded-Proto": "https" };
  expect((await visit(`/tb/?token=${token}`, tunnelled)).headers["set-cookie"][0]).toMatch(
    /^tensorloupe-16006=.*; Secure$/,
  );
  // Here the cookie would get the wrong path.
  const early = (await visit(`/tb?token=${token}`)).headers;
  expect([early.location, early["set-cookie"]]).toEqual([`/tb/?token=${token}`, undefined]);
  // The owner's bookmark of an earlier start.
  expect((await visit(`/tb/events?token=${token}`)).headers.location).toBe(`./?token=${token}`);
  expect((await visit("/tb/?token=stale")).headers.location).toBe("./");
});

test("the environment chooses the token, and else every start has its own", async () => {
  const chosen = "a b&c=;+é";
  const [fixed, one, other] = await Promise.all([
    start(["--auth=always"], { TENSORLOUPE_TOKEN: chosen }),
    start(["--auth=always"]),
    start(["--auth=always"]),
  ]);
  expect(fixed.token).toBe(chosen);
  expect(await fixed.statusOf({}, `/data/runs${new URL(fixed.printed).search}`)).toBe(200);
  expect(one.token).not.toBe(other.token);
  expect(await other.statusOf({ Cookie: await one.cookie() })).toBe(401);
});

test.runIf(process.platform === "linux")(
  "the owner needs no token on loopback, unless something was forwarded",
  async () => {
    const { statusOf, token, port, stderr } = await start(["--bind_all"]);
    // This listener sees IPv4 clients under mapped addresses.
    expect(await statusOf()).toBe(200);
    for (const headers of [
      { Host: `machine.test:${port}` },
      { Forwarded: "for=192.0.2.1" },
      { "X-Forwarded-For": "192.0.2.1" },
      { "X-Forwarded-Host": "localhost" },
      { "X-Real-IP": "192.0.2.1" },
      { Via: "1.1 proxy" },
    ]) {
      expect(await statusOf(headers), JSON.stringify(headers)).toBe(401);
      expect(await statusOf({ ...headers, Authorization: `Bearer ${token}` })).toBe(200);
    }
    expect(stderr()).toContain("unencrypted");
  },
);

// Only root can start a client as someone else. socket-owner.test.ts has the rule for the rest.
test.runIf(process.platform === "linux" && process.getuid() === 0)(
  "another user of the machine needs the token, and cannot use the owner's cookie",
  async () => {
    const { address, token, cookie } = await start();
    const script = `
      process.setuid(54321);
      const [address, token, ownersCookie] = process.argv.slice(1);
      const withToken = await fetch(address + "?token=" + token);
      for (const Cookie of ["", ownersCookie, withToken.headers.get("Set-Cookie").split(";")[0]])
        console.log((await fetch(address + "data/runs", { headers: { Cookie } })).status);`;
    const { stdout } = await promisify(execFile)(
      process.execPath,
      ["--input-type=module", "-e", script, address, token, await cookie()],
      { env: {} },
    );
    expect(stdout).toBe("401\n401\n200\n");
  },
);

test("the cookie admits any Host, but no request that another origin could make", async () => {
  const { statusOf, post, cookie } = await start();
  const Cookie = await cookie();
  expect([
    await statusOf({ Host: "hub.test" }),
    await statusOf({ Host: "hub.test", Cookie }),
  ]).toEqual([403, 200]);
  for (const foreign of [
    { Origin: "http://a.test" },
    { Origin: "http://localhost:1" },
    { Origin: "null" },
    { "Sec-Fetch-Site": "cross-site" },
    { "Sec-Fetch-Site": "same-site", [REQUEST_ID]: "1" },
  ]) {
    expect(await statusOf({ ...foreign, Cookie })).toBe(403);
    expect((await post("news", [NEWS], { ...foreign, Cookie })).status).toBe(403);
  }
  // As the page asks through a proxy that rewrites the Host. Another origin would need a preflight.
  const proxied = { Origin: "http://proxy.test", [REQUEST_ID]: "1" };
  expect((await post("news", [NEWS], proxied)).status).toBe(403);
  const { status, headers } = await post("news", [NEWS], { ...proxied, Cookie });
  expect([status, headers["access-control-allow-origin"]]).toEqual([200, undefined]);
});

test("--auth=off asks no one, says so, and still refuses other hosts and origins", async () => {
  const { printed, address, statusOf, stderr } = await start(["--auth=off"]);
  expect(printed).toBe(address);
  expect(await statusOf({ "X-Forwarded-For": "192.0.2.1" })).toBe(200);
  expect(await statusOf({ Host: "a.test" })).toBe(403);
  expect(await statusOf({ Origin: "http://a.test" })).toBe(403);
  expect(stderr()).toContain("Whoever can reach this port");
});
