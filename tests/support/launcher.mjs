// Starts launchers, and proxies before them, and talks to both only over loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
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

/**
 * Takes any free port unless `args` name one. It ends with the test. `printed` is the address with
 * its token. `address` is without, and so are all requests: they pass as the owner's.
 */
export async function startLauncher(args, env = {}) {
  const child = spawn(process.execPath, [CLI, "--port=0", "--max_reload_threads=1", ...args], {
    env: { ...process.env, TENSORLOUPE_TOKEN: "", ...env },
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
  const printed = /http:\S+/.exec(line)?.[0];
  if (!printed) throw new Error(`The launcher did not start: ${stderr}`);
  const { port, pathname, searchParams } = new URL(printed);
  const origin = args.includes("--bind_all") ? `http://127.0.0.1:${port}` : new URL(printed).origin;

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
    address: origin + pathname,
    printed,
    token: searchParams.get("token"),
    port,
    stop,
    stdin: child.stdin,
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

/**
 * A reverse proxy on loopback that serves a launcher's `port` under `prefix`, and returns its own
 * port. With `keepsHost` it acts as jupyter-server-proxy does, and else as nginx does by default.
 */
export async function startProxy(port, { prefix, keepsHost }) {
  const server = createServer((incoming, outgoing) => {
    if (!incoming.url.startsWith(`${prefix}/`)) return void outgoing.writeHead(404).end();
    const added = keepsHost ? { "x-forwarded-prefix": prefix } : { host: `127.0.0.1:${port}` };
    const options = {
      method: incoming.method,
      path: incoming.url.slice(prefix.length),
      headers: { ...incoming.headers, ...added },
      agent: false,
    };
    const passed = request(`http://127.0.0.1:${port}`, options, (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    });
    incoming.pipe(passed.on("error", () => outgoing.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return server.address().port;
}
