// Starts launchers on loopback, and talks only to the address that each prints.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { resolve } from "node:path";
import { onTestFinished } from "vitest";
import { FRAMES_TYPE, fromFrames, toFrame } from "../../web/engine/launcher-wire.ts";

const CLI = resolve("dist/node/cli.js");

/** Sends the path and the headers exactly as given, which fetch() does not. */
function exchange(origin, path, { body, ...options } = {}) {
  return new Promise((done, fail) => {
    const sent = request(origin, { path, agent: false, ...options }, async (response) => {
      const bytes = Buffer.concat(await response.toArray().catch(() => []));
      const { statusCode: status, headers } = response;
      done({ status, headers, bytes, text: `${bytes}`, json: () => JSON.parse(`${bytes}`) });
    });
    sent.on("error", fail).end(body);
  });
}

/** Takes any free port unless `args` name one. It ends with the test. */
export async function startLauncher(args, env = {}) {
  const child = spawn(process.execPath, [CLI, "--port=0", "--max_reload_threads=1", ...args], {
    env: { ...process.env, ...env },
  });
  const ended = once(child, "close");
  const stop = async () => {
    child.kill();
    return (await ended)[0];
  };
  onTestFinished(stop);
  let stderr = "";
  child.stderr.on("data", (piece) => {
    stderr += piece;
  });
  const [line] = await Promise.race([once(child.stdout, "data"), ended]);
  const address = /http:\S+/.exec(line)?.[0];
  if (!address) throw new Error(`The launcher did not start: ${stderr}`);
  const { origin, port, pathname } = new URL(address);

  const post = (route, values, headers = {}) =>
    exchange(origin, `${pathname}engine/${route}`, {
      method: "POST",
      headers: { "Content-Type": FRAMES_TYPE, ...headers },
      body: Buffer.concat(values.map(toFrame)),
    });
  async function values(route, sent) {
    const received = [];
    for await (const value of fromFrames([(await post(route, sent)).bytes])) received.push(value);
    return received;
  }
  return {
    address,
    port,
    stop,
    post,
    stderr: () => stderr,
    get: (path, options) => exchange(origin, path, options),
    /** Has the folder looked at, and gives what is new since `known`. */
    async news({ session, revision } = { session: "", revision: 0 }) {
      const ask = async (max_age_s) =>
        (await values("news", [{ session, revision, max_age_s, wait_ms: 10_000 }]))[0];
      while ((await ask(Infinity)).progress);
      let news = await ask(0);
      while (news.progress) news = await ask(Infinity);
      return news;
    },
    ask: async (...calls) => (await values("ask", calls)).sort((a, b) => a.call - b.call),
  };
}
