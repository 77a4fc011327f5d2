import { CircleAlert, CircleCheck, CircleQuestionMark } from "lucide-preact";
import { capitalised, formatPlace } from "../../engine/format.ts";
import { showInDebugger } from "../../state/debugger-link.ts";
import { dumps, type OpenDump } from "../../state/units.ts";
import { ProblemNote } from "../../widgets/controls.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { Finding, Findings, Link } from "./finding.tsx";

const askWhy = ({ unit }: OpenDump) => unit.ask("dump.why", {});
const asked = new WeakMap<OpenDump["summary"], ReturnType<typeof askWhy>>();

/** One question serves every row that mentions the dump. */
function useWhy(dump: OpenDump) {
  return useQuery(() => {
    const why = asked.get(dump.summary) ?? askWhy(dump);
    asked.set(dump.summary, why);
    return why;
  }, [dump.summary]);
}

function VerdictLink({ dump }: { dump: OpenDump }) {
  const { value: why, problem } = useWhy(dump);
  if (!why)
    return problem ? <ProblemNote problem={problem} /> : <span class="muted">Tracing…</span>;
  const { headline } = why.verdict;
  const place = formatPlace(why.origin?.digest.place ?? null);
  return (
    <Link onClick={() => showInDebugger(dump.name)}>
      {headline}
      {!headline.includes(place) && ` (${place})`}
    </Link>
  );
}

function DumpFinding({ dump }: { dump: OpenDump }) {
  const { outcome, reason } = useWhy(dump).value?.verdict ?? {};
  const isBad = outcome === "found" || outcome === "untraceable";
  const isSound = outcome === "healthy" || outcome === "harmless";
  return (
    <Finding
      icon={isBad ? CircleAlert : isSound ? CircleCheck : CircleQuestionMark}
      tone={isBad ? "is-nan" : isSound ? "is-sound" : "muted"}
      of={dump.name}
    >
      <VerdictLink dump={dump} />
      {reason && <p class="muted">{capitalised(reason)}.</p>}
    </Finding>
  );
}

export function DumpFindings() {
  if (dumps.value.length === 0) return null;
  const items = dumps.value.toSorted(
    (a, b) => Number(b.summary.alerts > 0) - Number(a.summary.alerts > 0),
  );
  return (
    <Findings title="Dumps" items={items}>
      {(dump) => <DumpFinding key={dump.id} dump={dump} />}
    </Findings>
  );
}
