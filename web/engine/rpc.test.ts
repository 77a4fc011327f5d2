import { expect, onTestFinished, test } from "vitest";
import { makeProblem, ProblemError } from "./problem.ts";
import { Rpc } from "./rpc.ts";

/** The near end of a real channel, and the messages that it has sent. */
function connect(far, near = {}) {
  const { port1, port2 } = new MessageChannel();
  onTestFinished(() => port1.close());
  const sent = [];
  const [rpc, farRpc] = [
    [port1, near],
    [port2, far],
  ].map(([port, options]) => {
    const end = new Rpc((message, transfer) => {
      port.postMessage(message, transfer);
      if (port === port1) sent.push(message);
    }, options);
    port.onmessage = ({ data }) => end.receive(data);
    return end;
  });
  return { rpc, farRpc, sent };
}

test("calls that are made together are one message, and callbacks come before the result", async () => {
  async function count(last, onEach) {
    for (let i = 1; i <= last; i++) onEach(i, last);
    return "done";
  }
  const { rpc, sent } = connect({ serves: Promise.resolve({ count }) });
  const heard = [];
  const remote = await rpc.remote;
  const calls = [2, 1].map((last) => remote.count(last, (...args) => heard.push(args.join("/"))));
  expect(await Promise.all(calls)).toEqual(["done", "done"]);
  expect([heard, sent.length]).toEqual([["1/2", "2/2", "1/1"], 1]);
});

test("a method can call back the end that called it", async () => {
  const { rpc, farRpc } = connect(
    { serves: { twice: async () => 2 * (await farRpc.remote.number()) } },
    { serves: { number: async () => 21 } },
  );
  expect(await rpc.remote.twice()).toBe(42);
});

test("no failure leaves a call waiting", async () => {
  const problem = makeProblem("damaged", "a.index", "is cut short.", 7);
  const { rpc } = connect({
    serves: {
      fail: () => Promise.reject(new ProblemError(problem)),
      uncloneable: async () => Symbol(),
      hang: () => new Promise(() => {}),
    },
  });
  await expect(rpc.remote.fail()).rejects.toMatchObject({ problem });
  await expect(rpc.remote.uncloneable()).rejects.toThrow("cloned");
  await expect(rpc.remote.hang(Symbol())).rejects.toThrow("cloned");
  const hanging = rpc.remote.hang();
  rpc.reject(new Error("gone"));
  await expect(hanging).rejects.toThrow("gone");
});

test.each([false, true])(
  "transfersBytes: %s decides who keeps a buffer",
  async (transfersBytes) => {
    const bytes = new Uint8Array([1, 2]);
    const { rpc } = connect({ serves: { read: async () => bytes }, transfersBytes });
    expect([...(await rpc.remote.read())]).toEqual([1, 2]);
    expect(bytes.length).toBe(transfersBytes ? 0 : 2);
  },
);
