// Chooses one step for all the cards of a view.
import type { Signal } from "@preact/signals";
import { ChevronLeft, ChevronRight } from "lucide-preact";
import { useMemo, useRef, useState } from "preact/hooks";
import type { StepNeighbours } from "#api";
import { addressed } from "../../state/address.ts";
import { tagFilter } from "../../state/filters.ts";
import { purgesMedia } from "../../state/settings.ts";
import { groupTags, type Tag } from "../../state/tag-groups.ts";
import type { OpenRun } from "../../state/units.ts";
import { IconButton } from "../controls.tsx";
import { useHotkeys } from "../use-hotkeys.ts";
import { useQuery } from "../use-query.ts";
import "./steps.css";

/** Null follows the latest step as the logs grow. */
export type ChosenStep = Signal<number | null>;

export function addressedStep(name: string): ChosenStep {
  const accepts = (value: unknown): value is number | null =>
    value === null || Number.isFinite(value);
  return addressed(name, null, { accepts });
}

function seriesByRun(tags: Tag[]): Map<OpenRun, number[]> {
  const byRun = new Map<OpenRun, number[]>();
  for (const { sources } of groupTags(tags).flatMap((group) => group.tags)) {
    for (const { run, series } of sources) {
      const list = byRun.get(run) ?? [];
      list.push(series);
      byRun.set(run, list);
    }
  }
  return byRun;
}

/** A run that cannot answer is passed over, since its own cards say why. */
async function neighboursOf(byRun: Map<OpenRun, number[]>, step: number | null) {
  const answers = await Promise.allSettled(
    [...byRun].map(([run, series]) =>
      run.unit.ask("summary.steps", { series, step, purge: purgesMedia.peek() }),
    ),
  );
  const all = answers.flatMap((answer) => (answer.status === "fulfilled" ? [answer.value] : []));
  function extreme(key: Exclude<keyof StepNeighbours, "is_logged">, pick: typeof Math.min) {
    const steps = all.flatMap((neighbours) => neighbours[key] ?? []);
    return steps.length > 0 ? pick(...steps) : null;
  }
  return {
    first: extreme("first", Math.min),
    last: extreme("last", Math.max),
    previous: extreme("previous", Math.max),
    next: extreme("next", Math.min),
    is_logged: all.some((neighbours) => neighbours.is_logged),
  } satisfies StepNeighbours;
}

function nearestTo(step: number, { previous, next, is_logged }: StepNeighbours): number {
  if (is_logged) return step;
  if (previous === null || next === null) return previous ?? next ?? step;
  return step - previous <= next - step ? previous : next;
}

/** Stops only at steps that a tag in view has logged. The arrows visit each of them. */
export function StepControl({ tags, step }: { tags: Tag[]; step: ChosenStep }) {
  const byRun = useMemo(() => seriesByRun(tags), [tags, tagFilter.value]);
  const { value: range } = useQuery(() => neighboursOf(byRun, null), [byRun, purgesMedia.value]);
  const [first, last] = [range?.first ?? 0, range?.last ?? 0];
  const shown = step.value ?? last;

  const [aim, setAim] = useState<{ step: number } | null>(null);
  const [isDragging, setDragging] = useState(false);
  const [typed, setTyped] = useState<string | null>(null);
  useQuery(async () => {
    if (aim) step.value = nearestTo(aim.step, await neighboursOf(byRun, aim.step));
  }, [aim]);

  // Moves take turns, so that each of several quick ones starts where the last ended.
  const moves = useRef(Promise.resolve());
  const move = (direction: "previous" | "next") => () => {
    moves.current = moves.current.then(async () => {
      step.value = (await neighboursOf(byRun, step.peek() ?? last))[direction] ?? step.peek();
    });
  };
  const [back, forth] = [move("previous"), move("next")];
  useHotkeys({ "[": back, "]": forth });

  function onSliderKey(event: KeyboardEvent) {
    const action = { ArrowLeft: back, ArrowDown: back, ArrowRight: forth, ArrowUp: forth }[
      event.key
    ];
    if (!action || event.altKey || event.metaKey) return;
    event.preventDefault();
    action();
  }

  function commitTyped() {
    const wanted = typed?.trim() ? Number(typed.replaceAll(",", "")) : Number.NaN;
    if (Number.isFinite(wanted)) setAim({ step: wanted });
    setTyped(null);
  }

  return (
    <fieldset class="step-control" aria-label="Step control">
      <label>
        <span class="muted">Step</span>
        <input
          class="text-box"
          inputMode="numeric"
          value={typed ?? String(shown)}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onBlur={commitTyped}
          onKeyDown={(event) => event.key === "Enter" && commitTyped()}
        />
      </label>
      <IconButton
        icon={ChevronLeft}
        label="Previous step ( [ )"
        disabled={shown <= first}
        onClick={back}
      />
      <input
        type="range"
        aria-label="Step slider"
        min={first}
        max={last}
        disabled={first === last}
        value={isDragging && aim ? aim.step : shown}
        onInput={(event) => {
          setDragging(true);
          setAim({ step: event.currentTarget.valueAsNumber });
        }}
        onChange={() => setDragging(false)}
        onKeyDown={onSliderKey}
      />
      <IconButton
        icon={ChevronRight}
        label="Next step ( ] )"
        disabled={shown >= last}
        onClick={forth}
      />
      <button
        type="button"
        class="button"
        title="Stay on the latest step as the logs grow"
        aria-pressed={step.value === null}
        onClick={() => {
          step.value = step.value === null ? last : null;
        }}
      >
        Latest
      </button>
    </fieldset>
  );
}
