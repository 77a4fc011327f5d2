import { execFileSync, spawn } from "node:child_process";
import { createInterface } from "node:readline";

const MILLISECONDS = { ns: 1e-6, µs: 1e-3, ms: 1, s: 1000 };

let server;

/** The load time that TensorBoard's Rust loader logs. By default it samples and skips checksums. */
export async function timeRustLoader(folder) {
  const locate = "import tensorboard_data_server as s; print(s.server_binary())";
  server ??= execFileSync(process.env.TENSORFLOW_PYTHON, ["-c", locate], {
    encoding: "utf8",
  }).trim();
  const flags = [
    "--reload",
    "once",
    "--verbose",
    "--host",
    "localhost",
    "--port",
    "0",
    "--die-after-stdin",
  ];
  const loader = spawn(server, ["--logdir", folder, ...flags], {
    stdio: ["pipe", "ignore", "pipe"],
  });
  try {
    for await (const line of createInterface({ input: loader.stderr })) {
      const [, amount, unit] = line.match(/Finished load cycle \(([\d.]+)(ns|µs|ms|s)\)/) ?? [];
      if (amount) return { rust: Number(amount) * MILLISECONDS[unit] };
    }
    throw new Error("The Rust loader ended without logging its load time.");
  } finally {
    loader.kill();
  }
}
