import { expect, test } from "vitest";
import { clientUid } from "./socket-owner.ts";

const V4 = "0100007F";
const MAPPED = "0000000000000000FFFF00000100007F";
const V6 = "00000000000000000000000001000000";

const row = (from, to, uid, { state = "01", inode = 81234 } = {}) =>
  `   3: ${from} ${to} ${state} 00000000:00000000 00:00000000 00000000  ${uid}   0 ${inode} 1`;
const connection = (address) => ({
  ...{ localAddress: address, localPort: 0x1776 },
  ...{ remoteAddress: address, remotePort: 0xa2c4 },
});

test.each([
  ["127.0.0.1", V4],
  ["127.0.0.1", MAPPED],
  ["::ffff:127.0.0.1", V4],
  ["::ffff:127.0.0.1", MAPPED],
  ["::1", V6],
])("a client of %s is found as %s, and not taken for the server", (address, hex) => {
  const rows = [row(`${hex}:1776`, `${hex}:A2C4`, 1000), row(`${hex}:A2C4`, `${hex}:1776`, 1001)];
  expect(clientUid(rows.join("\n"), connection(address))).toBe(1001);
});

test("nothing but the whole established connection counts", () => {
  const [client, server] = [`${V4}:A2C4`, `${V4}:1776`];
  for (const table of [
    "",
    row(client, `${V4}:1777`, 1000),
    row(client, "0200007F:1776", 1000),
    row("0200007F:A2C4", server, 1000),
    row(`${V4}:A2C5`, server, 1000),
    row(`${V6}:A2C4`, `${V6}:1776`, 1000),
    row(client, "00000000:0000", 1000, { state: "0A" }),
    row(client, server, 0, { state: "06" }),
    row(client, server, 0, { inode: 0 }),
    `${row(client, server, 1000)}\n${row(client, server, 1001)}`,
  ]) {
    expect(clientUid(table, connection("127.0.0.1")), table).toBeUndefined();
  }
  const offLoopback = row("010200C0:A2C4", "010200C0:1776", 1000);
  expect(clientUid(offLoopback, connection("192.0.2.1"))).toBeUndefined();
});
