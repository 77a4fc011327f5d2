import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { makeProblem, messageOf, ProblemError } from "../../engine/problem.ts";

const DEFAULT_PORT = 6006;
const MOST_PORTS_TRIED = 100;
/** Longer than the usual wait between looks, so that a tunnel need not connect anew for each. */
const KEEP_ALIVE_MS = 65_000;

const codeOf = (error: unknown) => (error as NodeJS.ErrnoException).code;
const lacksIpv6 = (error: unknown) =>
  codeOf(error) === "EAFNOSUPPORT" || codeOf(error) === "EADDRNOTAVAIL";

export const isLoopback = (address: string): boolean =>
  /^((::ffff:)?127(\.\d+){3}|::1)$/i.test(address);

/** Where to listen. Undefined stands for every interface, with IPv6 if there is any. */
export async function addressesOf(host: string | null): Promise<(string | undefined)[]> {
  if (host === null) return [undefined];
  // A browser may take localhost for either, so the port must be ours on both.
  if (host.toLowerCase() === "localhost") return ["127.0.0.1", "::1"];
  try {
    return [(await lookup(host)).address];
  } catch (error) {
    throw new ProblemError(makeProblem("no_host", host, `is not known (${messageOf(error)}).`));
  }
}

async function listenOnAll(
  addresses: (string | undefined)[],
  port: number,
  answer: RequestListener,
) {
  const servers: Server[] = [];
  let taken = port;
  for (const host of addresses) {
    const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, answer);
    try {
      await once(server.listen({ port: taken, host }), "listening");
    } catch (error) {
      if (servers.length > 0 && lacksIpv6(error)) continue;
      for (const other of servers) other.close();
      throw error;
    }
    servers.push(server);
    taken = (server.address() as AddressInfo).port;
  }
  return taken;
}

/** Returns the port. Null asks for the default one, or the next that is free. */
export async function listen(
  addresses: (string | undefined)[],
  wanted: number | null,
  answer: RequestListener,
): Promise<number> {
  for (let tried = 1; ; tried++) {
    const port = wanted ?? DEFAULT_PORT + tried - 1;
    try {
      return await listenOnAll(addresses, port, answer);
    } catch (error) {
      const isBusy = codeOf(error) === "EADDRINUSE";
      if (isBusy && !wanted && tried < MOST_PORTS_TRIED) continue;
      const message = isBusy
        ? `Port ${port} is in use. Choose another with --port, or any free one with --port 0.`
        : `Cannot listen on port ${port} (${messageOf(error)}). Check --host and --port.`;
      throw new ProblemError(makeProblem("cannot_listen", "", message));
    }
  }
}
