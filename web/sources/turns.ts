// Long work gives way, so that messages, input and drawing get their turn.
export const LONGEST_TURN_MS = 10;

/** A timer would do too, but costs up to 4 ms. */
export function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

const waiting: (() => void)[] = [];

async function workOff(): Promise<void> {
  while (waiting.length > 0) {
    await nextTask();
    let done = 0;
    const due = performance.now() + LONGEST_TURN_MS;
    while (done < waiting.length && performance.now() < due) waiting[done++]?.();
    waiting.splice(0, done);
  }
}

/** For work that blocks for a moment, and of which much may fall due at once. */
export function inTurn<T>(work: () => T): Promise<T> {
  return new Promise((resolve, reject) => {
    const attempt = () => {
      try {
        resolve(work());
      } catch (error) {
        reject(error);
      }
    };
    if (waiting.push(attempt) === 1) void workOff();
  });
}
