import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["web/**/*.test.ts", "tests/**/*.test.ts"],
    // By default one core is left idle, which on two cores doubles the time.
    maxWorkers: "100%",
    // These catch a hang. Speed is measured in tests/bench/.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
