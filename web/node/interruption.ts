const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * Calls `cleanUp` if the process is told to end, or ends, before the returned function is called.
 * `cleanUp` must be synchronous. The signal then has its usual effect, so the shell sees it.
 */
export function onInterruption(cleanUp: () => void): () => void {
  function stopListening() {
    for (const signal of SIGNALS) process.off(signal, onSignal);
    process.off("exit", cleanUp);
  }
  function onSignal(signal: NodeJS.Signals) {
    stopListening();
    cleanUp();
    // A program that uses the library may have a handler of its own, which then decides.
    if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
  }
  for (const signal of SIGNALS) process.on(signal, onSignal);
  process.on("exit", cleanUp);
  return stopListening;
}
