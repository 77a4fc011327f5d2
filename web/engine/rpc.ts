// Remote procedure calls over a message port: between a page and a worker, or between two threads.
import type { Problem } from "#api";
import { ProblemError, problemOf } from "./problem.ts";

/** `callbacks` are the positions in `args` where the caller gave a function. */
type Request = { id: number; method: string; args: unknown[]; callbacks: number[] };
type Response = { id: number } & (
  | { result: unknown }
  | { problem: Problem }
  | { callback: number; args: unknown[] }
);
export type RpcMessage = Request[] | Response;

type Pending = { args: unknown[]; resolve(result: unknown): void; reject(error: unknown): void };

/** An object all of whose methods are calls of `handle`. */
export function proxyOf<T extends object>(
  handle: (method: keyof T & string, args: unknown[]) => Promise<unknown>,
): T {
  return new Proxy({} as T, {
    // With a method "then", `await` would take it for a promise.
    get: (_, name) =>
      name === "then" ? undefined : (...args: unknown[]) => handle(name as keyof T & string, args),
  });
}

export function invoke(target: object, method: string, args: unknown[]): Promise<unknown> {
  return Reflect.apply(Reflect.get(target, method), target, args);
}

export type RpcOptions = {
  /** The object whose methods the other end may call. */
  serves?: object | Promise<object>;
  /** Move the buffer of a `Uint8Array` that a method returns, instead of copying it. */
  transfersBytes?: boolean;
};

/**
 * One end of a connection. Either end can both call and serve. Arguments and results must be
 * cloneable, but an argument may also be a callback: it returns nothing, and works until its call
 * ends. What a method throws reaches its caller as a `ProblemError`.
 */
export class Rpc<Remote extends object> {
  /** Stands for the object that the other end serves. */
  readonly remote = proxyOf<Remote>((method, args) => this.#call(method, args));
  readonly #post: (message: RpcMessage, transfer: ArrayBuffer[]) => void;
  readonly #options: RpcOptions;
  readonly #pending = new Map<number, Pending>();
  readonly #unsent: Request[] = [];
  #nextId = 0;

  /** `post` sends a message, which the other end must give to its `receive()`. */
  constructor(
    post: (message: RpcMessage, transfer: ArrayBuffer[]) => void,
    options: RpcOptions = {},
  ) {
    this.#post = post;
    this.#options = options;
  }

  receive(message: RpcMessage): void {
    if (Array.isArray(message)) {
      for (const request of message) void this.#serve(request);
      return;
    }
    const call = this.#pending.get(message.id);
    if (!call) return;
    if ("callback" in message) {
      (call.args[message.callback] as (...args: unknown[]) => void)(...message.args);
      return;
    }
    this.#pending.delete(message.id);
    if ("problem" in message) call.reject(new ProblemError(message.problem));
    else call.resolve(message.result);
  }

  /** Fails the calls of `ids`, or all that are under way. */
  reject(error: unknown, ids = [...this.#pending.keys()]): void {
    for (const id of ids) {
      this.#pending.get(id)?.reject(error);
      this.#pending.delete(id);
    }
  }

  /** Calls that are made together travel together: a busy worker takes one message a turn. */
  #call(method: string, args: unknown[]): Promise<unknown> {
    const id = this.#nextId++;
    const callbacks = args.flatMap((arg, at) => (typeof arg === "function" ? at : []));
    const cloneable = args.map((arg) => (typeof arg === "function" ? null : arg));
    if (this.#unsent.length === 0) queueMicrotask(() => this.#flush());
    this.#unsent.push({ id, method, args: cloneable, callbacks });
    return new Promise((resolve, reject) => this.#pending.set(id, { args, resolve, reject }));
  }

  #flush(): void {
    const requests = this.#unsent.splice(0);
    try {
      this.#post(requests, []);
    } catch (error) {
      const ids = requests.map(({ id }) => id);
      this.reject(error, ids);
    }
  }

  async #serve({ id, method, args, callbacks }: Request): Promise<void> {
    const { serves = {}, transfersBytes } = this.#options;
    for (const callback of callbacks) {
      args[callback] = (...given: unknown[]) => this.#post({ id, callback, args: given }, []);
    }
    try {
      const result = await invoke(await serves, method, args);
      const isMoved = transfersBytes && result instanceof Uint8Array;
      this.#post({ id, result }, isMoved ? [result.buffer as ArrayBuffer] : []);
    } catch (error) {
      this.#post({ id, problem: problemOf(error) }, []);
    }
  }
}
