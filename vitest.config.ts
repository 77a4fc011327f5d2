import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    projects: [
      // These share a worker's modules, so that Playwright and the engine are loaded once. A test
      // that mocks a module or stubs a global belongs beside its code.
      { extends: true, test: { name: "tests", include: ["tests/**/*.test.ts"], isolate: false } },
      { extends: true, test: { name: "web", include: ["web/**/*.test.ts"] } },
    ],
    // By default one core is left idle, which on two cores doubles the time.
    maxWorkers: "100%",
    // These catch a hang. Speed is measured in tests/bench/.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
