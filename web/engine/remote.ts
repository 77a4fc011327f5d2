import type { Backend } from "./backend.ts";

export type Method = keyof Backend<unknown>;
export type OnProgress = (amount: number) => void;

/** Carries one call to an engine elsewhere. `args` can be cloned, or spelled by `toWire()`. */
export type Transport = (
  method: Method,
  args: unknown[],
  onProgress: OnProgress | undefined,
) => Promise<unknown>;

const METHODS: Record<Method, true> = {
  ask: true,
  head: true,
  bytes: true,
  list: true,
  open: true,
  extend: true,
  read: true,
  extents: true,
  stop: true,
  close: true,
};

const isMethod = (name: string): name is Method => Object.hasOwn(METHODS, name);

/** A method's progress callback is its last parameter. The far end appends one of its own. */
export function remoteBackend<Locator>(transport: Transport): Backend<Locator> {
  const forward =
    (method: Method) =>
    (...args: unknown[]) => {
      const onProgress = typeof args.at(-1) === "function" ? (args.pop() as OnProgress) : undefined;
      return transport(method, args, onProgress);
    };
  const methods = Object.keys(METHODS).filter(isMethod);
  return Object.fromEntries(
    methods.map((method) => [method, forward(method)]),
  ) as unknown as Backend<Locator>;
}
