// The names and colours that the user has given to runs and to groups of them.
import { computed, type Signal } from "@preact/signals";
import { compareNames } from "../engine/joining/natural-order.ts";
import { addressed, addressedChoice, isTextList } from "./address.ts";
import { hparamsByRun } from "./hparams.ts";
import { followNames } from "./renames.ts";
import { shortNames } from "./short-names.ts";
import { type OpenRun, type OpenTraining, trainings } from "./units.ts";

/** Each item is a key from `runKey()` or `groupKey()`, and a text. */
type Pairs = [key: string, text: string][];

export const runKey = ({ name }: { name: string }): string => `run:${name}`;
export const groupKey = ({ name }: { name: string }): string => `group:${name}`;

class Given {
  readonly #spelled: Signal<Pairs>;
  readonly #byKey = computed(() => new Map(this.#spelled.value));

  constructor(name: string, isValid: (text: string) => boolean) {
    const isPair = (pair: unknown) => isTextList(pair) && isValid(pair[1] ?? "");
    this.#spelled = addressed<Pairs>(name, [], {
      accepts: (value): value is Pairs => Array.isArray(value) && value.every(isPair),
    });
    followNames(this.#spelled, (pairs, rename) =>
      pairs.map(([key, text]): Pairs[0] => [
        key.replace(/(?<=^run:).*/s, (old) => rename(old)),
        text,
      ]),
    );
  }

  get all(): ReadonlyMap<string, string> {
    return this.#byKey.value;
  }

  /** An empty text takes it back. */
  set(key: string, text: string): void {
    const others = this.#spelled.value.filter(([other]) => other !== key);
    this.#spelled.value = text ? [...others, [key, text]] : others;
  }
}

export const givenNames = new Given("names", (text) => text !== "");
export const givenColours = new Given("colours", (text) => /^#[\da-f]{6}$/i.test(text));

/** The hyperparameter that colours the runs, if any. */
export const colouringHparam = addressed("colour_runs", "");
export const palette = addressedChoice("palette", ["usual", "safe"]);

/** Okabe and Ito's, without the yellow that white hides, and with grey for black. */
const SAFE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#666666"];
/** It grows lighter all the way, so it is read without telling hues apart. */
const RAMP = [0x543aaa, 0x2f7fc8, 0x2bb39a, 0x8fbf3a, 0xe0b820];

/** For a run that the colouring says nothing about. */
export const NO_COLOUR = "#9aa2b1";

function mixed(from: number, to: number, share: number): string {
  const bytes = [16, 8, 0].map((shift) =>
    Math.round(((from >> shift) & 255) * (1 - share) + ((to >> shift) & 255) * share),
  );
  return `#${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

/** After the seventh they come again darker, and then lighter. */
export function nthSafeColour(n: number): string {
  const base = Number.parseInt(SAFE[n % SAFE.length]?.slice(1) ?? "", 16);
  const round = Math.floor(n / SAFE.length) % 3;
  return mixed(base, round === 1 ? 0 : 0xffffff, round === 0 ? 0 : 0.45);
}

export function rampColour(share: number): string {
  const place = share * (RAMP.length - 1);
  const [from = 0, to = from] = RAMP.slice(Math.floor(place));
  return mixed(from, to, place % 1);
}

/** The training's value of the hyperparameter that colours the runs. */
export function colouringValueOf({ parts }: OpenTraining): string | undefined {
  if (!colouringHparam.value) return undefined;
  return parts
    .map(({ id }) => hparamsByRun.value.get(id)?.get(colouringHparam.value)?.text)
    .find((text) => text !== undefined);
}

/** The values that it takes, in order. With none, it colours nothing. */
export const colouringValues = computed(() => {
  const texts = [...new Set(trainings.value.flatMap((one) => colouringValueOf(one) ?? []))];
  const areNumbers = texts.every((text) => text !== "" && Number.isFinite(Number(text)));
  texts.sort(areNumbers ? (a, b) => Number(a) - Number(b) : compareNames);
  return { texts, areNumbers };
});

const shortened = computed(() => shortNames(trainings.value.map(({ name }) => name)));

/** What lists and legends call a training. */
export function labelOfTraining(training: OpenTraining): string {
  const { name, whole } = training;
  const ofWhole = whole && givenNames.all.get(runKey(whole));
  const inherited = ofWhole && ofWhole + name.slice(whole.name.length);
  return givenNames.all.get(runKey(training)) ?? inherited ?? shortened.value.get(name) ?? name;
}

export function labelOfRun({ name, training, part }: OpenRun): string {
  const label = labelOfTraining(training);
  if (label === training.name) return name;
  return part.label ? `${label}/${part.label}` : label;
}
