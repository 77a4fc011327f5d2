// The small pieces by which every part of the view mentions a value.
import type { ComponentChildren } from "preact";
import type { CallReport, Digest, HealthReport, Neighbour, Place, Value } from "#api";
import {
  counted,
  formatCall,
  formatFaults,
  formatHealth,
  formatPlace,
  opLabel,
} from "../../engine/format.ts";
import { type DumpProps, sessionOf } from "./session.ts";

export const isAlert = ({ condition }: HealthReport): boolean =>
  condition !== "healthy" && condition !== "unknown";

export function HealthFlag({ health }: { health: HealthReport }) {
  return isAlert(health) ? (
    <span class={`flag is-${health.condition}`}>{formatFaults(health)}</span>
  ) : null;
}

function ValueLink({
  dump,
  value,
  children,
}: DumpProps & { value: Value; children: ComponentChildren }) {
  return (
    <button type="button" class="link" onClick={() => sessionOf(dump).goTo(value)}>
      {children}
    </button>
  );
}

/** "Log at train.py:52", leading to that value. */
export function OpLink({ dump, digest }: DumpProps & { digest: Digest }) {
  return (
    <ValueLink dump={dump} value={digest.value}>
      {opLabel(digest)}
      {digest.place && ` at ${formatPlace(digest.place)}`}
    </ValueLink>
  );
}

export function PlaceLink({ dump, place }: DumpProps & { place: Place }) {
  const open = () => sessionOf(dump).openSource(place.file, place.line);
  return (
    <button type="button" class="link" title={place.file_path} onClick={open}>
      {formatPlace(place)}
    </button>
  );
}

/** From a trace to its call's execution, and from an execution to the traces that it caused. */
export function CallLink({ dump, call, from }: DumpProps & { call: CallReport; from: Value }) {
  if (from.list === "traces") {
    if (call.execution === null) return <>{formatCall(call)}</>;
    const execution = { list: "executions", index: call.execution, position: 0 } as const;
    return (
      <ValueLink dump={dump} value={execution}>
        {formatCall(call)}
      </ValueLink>
    );
  }
  if (call.first_trace === null) return <>{formatCall(call)}, which has no traces on record</>;
  return (
    <>
      {formatCall(call)}, with{" "}
      <ValueLink dump={dump} value={{ list: "traces", index: call.first_trace, position: 0 }}>
        {counted(call.traces, "trace")}
      </ValueLink>
    </>
  );
}

function noteOn({ route, is_indirect, digest }: Neighbour): string {
  if (route === "variable") return " (wrote the variable)";
  const notes = [
    is_indirect && digest && `from ${opLabel(digest)}`,
    route === "inferred" && "inferred",
  ];
  return notes.some(Boolean) ? ` (${notes.filter(Boolean).join(", ")})` : "";
}

export function Neighbours({ dump, neighbours }: DumpProps & { neighbours: Neighbour[] }) {
  return (
    <ul class="neighbours">
      {neighbours.map((neighbour, i) => {
        const { name, op_type, digest } = neighbour;
        const title = op_type ? opLabel(neighbour) : "";
        return (
          <li key={i}>
            <span class="clipped" title={name}>
              {digest ? (
                <ValueLink dump={dump} value={digest.value}>
                  {title || name}
                </ValueLink>
              ) : (
                title || name
              )}
              <span class="muted">{noteOn(neighbour)}</span>{" "}
              {title && <span class="mono muted">{name}</span>}
            </span>
            <span
              class={digest && isAlert(digest.health) ? `is-${digest.health.condition}` : "muted"}
            >
              {digest ? formatHealth(digest.health) : "not recorded"}
            </span>
          </li>
        );
      })}
    </ul>
  );
}
