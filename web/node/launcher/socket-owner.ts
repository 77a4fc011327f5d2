// Which user is at the other end of a loopback connection. Only Linux tells, in /proc/net/tcp:
//
//   sl  local_address rem_address   st tx_queue:rx_queue tr:when    retrnsmt  uid timeout inode
//    3: 0100007F:A2C4 0100007F:1776 01 00000000:00000000 00:00000000 00000000 1000       0 81234
import { readFile } from "node:fs/promises";
import { isIPv4, type Socket } from "node:net";
import { endianness } from "node:os";

/** As the server sees them, so the client is the remote one. */
export type Endpoints = Pick<Socket, "localAddress" | "localPort" | "remoteAddress" | "remotePort">;

const ESTABLISHED = "01";
const IPV4_MAPPED_PREFIX = [...Array<number>(10).fill(0), 255, 255];
const IPV6_LOOPBACK = [...Array<number>(15).fill(0), 1];

/**
 * The ways in which the tables may spell an endpoint; none unless it is on loopback. A client may
 * reach an IPv4 address through an IPv6 socket, whatever the server's socket is.
 */
function spellingsOf(address = "", port = 0): string[] {
  const ipv4 = address.replace(/^::ffff:/i, "");
  const octets = isIPv4(ipv4) ? ipv4.split(".").map(Number) : [];
  const forms = octets[0] === 127 ? [octets, [...IPV4_MAPPED_PREFIX, ...octets]] : [];
  if (address === "::1") forms.push(IPV6_LOOPBACK);
  return forms.map((form) => {
    // The kernel prints each four bytes as a number, in the machine's byte order.
    const bytes = endianness() === "LE" ? Buffer.from(form).swap32() : Buffer.from(form);
    return `${bytes.toString("hex")}:${port.toString(16).padStart(4, "0")}`.toUpperCase();
  });
}

/**
 * The user of the client's socket, given the text of /proc/net/tcp and tcp6. Undefined unless both
 * addresses and both ports match an established socket that a process still holds: a port alone may
 * be in use by several users, and a socket that was closed is listed as root's.
 */
export function clientUid(tables: string, connection: Endpoints): number | undefined {
  const client = spellingsOf(connection.remoteAddress, connection.remotePort);
  const server = spellingsOf(connection.localAddress, connection.localPort);
  const uids = new Set<number>();
  for (const line of tables.split("\n")) {
    const [, from = "", to = "", state, , , , uid, , inode] = line.trim().split(/\s+/);
    const isOpen = state === ESTABLISHED && Number(inode) > 0;
    if (isOpen && client.includes(from) && server.includes(to)) uids.add(Number(uid));
  }
  return uids.size === 1 ? [...uids][0] : undefined;
}

const readOrNothing = (path: string) => readFile(path, "latin1").catch(() => "");

async function lookUp(socket: Socket): Promise<number | undefined> {
  if (process.platform !== "linux") return undefined;
  if (spellingsOf(socket.remoteAddress, socket.remotePort).length === 0) return undefined;
  // In a user namespace, all the users from outside it go by this one number.
  const unmappedUid = Number((await readOrNothing("/proc/sys/kernel/overflowuid")) || 65_534);
  // A table is read in pieces, and may skip a row when other sockets close meanwhile.
  for (let attempt = 0; attempt < 3; attempt++) {
    const tables = await Promise.all(["/proc/net/tcp", "/proc/net/tcp6"].map(readOrNothing));
    const uid = clientUid(tables.join("\n"), socket);
    if (uid !== undefined) return uid === unmappedUid ? undefined : uid;
  }
  return undefined;
}

const known = new WeakMap<Socket, Promise<number | undefined>>();

/** The user who made a connection on loopback. Undefined for any other, and in any doubt. */
export function peerUid(socket: Socket): Promise<number | undefined> {
  const answer = known.get(socket) ?? lookUp(socket);
  known.set(socket, answer);
  return answer;
}
