import { randomUUID } from "node:crypto";
import { FOR_PAGES } from "#api";
import { makeProblem, ProblemError } from "../../engine/problem.ts";

const MOST_HELD = 16;
const HOLD_MS = 120_000;

type Members = Record<string, unknown>;

/**
 * Keeps bulk that goes from one unit to another on this side of the connection, and gives the page
 * a ticket in its place. Comparing two checkpoints would otherwise send one there and back.
 */
export class Relay {
  readonly #held = new Map<unknown, unknown>();

  withTickets(name: string, reply: unknown): unknown {
    const member = FOR_PAGES.get(name)?.handedOn;
    if (member === undefined) return reply;
    const ticket = randomUUID();
    this.#held.set(ticket, (reply as Members)[member]);
    if (this.#held.size > MOST_HELD) this.#held.delete(this.#held.keys().next().value);
    setTimeout(() => this.#held.delete(ticket), HOLD_MS).unref();
    return { ...(reply as Members), [member]: { launcher_ticket: ticket } };
  }

  redeemed(args: unknown): unknown {
    // Arguments may also be a list or bytes.
    if (!args || Object.getPrototypeOf(args) !== Object.prototype) return args;
    const redeem = (value: unknown) => {
      const ticket = (value as Members | null)?.launcher_ticket;
      if (ticket === undefined) return value;
      if (this.#held.has(ticket)) return this.#held.get(ticket);
      const message = "This was interrupted for too long. Start it again.";
      throw new ProblemError(makeProblem("unanswered", "", message));
    };
    return Object.fromEntries(Object.entries(args).map(([key, one]) => [key, redeem(one)]));
  }
}
