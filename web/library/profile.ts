import { allocationReport } from "../engine/allocations.ts";
import { allOps, allSteps, opReport, stepReport } from "../engine/profile.ts";
import { diagnose } from "../engine/profile-wording.ts";
import type { HeldUnit } from "./held-unit.ts";
import type { Profile } from "./public/index.ts";
import { camel } from "./replies.ts";

export class OpenProfile implements Profile {
  readonly name: string;
  readonly #held: HeldUnit;

  constructor(held: HeldUnit) {
    this.name = held.name;
    this.#held = held;
  }

  async verdict() {
    return camel(diagnose(await this.#held.ask("profile.outline", {})));
  }

  async steps() {
    return camel((await this.#held.use(allSteps)).map(stepReport));
  }

  async ops() {
    return camel((await this.#held.use(allOps)).map((op) => ({ name: op.name, ...opReport(op) })));
  }

  async memory() {
    const { devices } = await this.#held.use(async (unit) =>
      allocationReport({ unit, name: this.name, summary: await unit.ask("profile.summary", {}) }),
    );
    return camel(devices);
  }
}
