import {
  ChevronDown,
  ChevronUp,
  CircleAlert,
  CircleCheck,
  CircleQuestionMark,
  type LucideIcon,
} from "lucide-preact";
import { useState } from "preact/hooks";
import type { ChainLink, Confidence, Origin, Outcome, Why } from "#api";
import {
  capitalised,
  formatHarmless,
  formatPlace,
  formatWay,
  opLabel,
} from "../../engine/format.ts";
import { CodeBlock, Facts, IconButton } from "../../widgets/controls.tsx";
import { CallLink, HealthFlag, Neighbours, OpLink, PlaceLink } from "./labels.tsx";
import { type DumpProps, keyOf, sessionOf } from "./session.ts";
import { SourceExcerpt } from "./source-text.tsx";
import "./verdict.css";

const ICONS: Record<Outcome, LucideIcon> = {
  found: CircleAlert,
  untraceable: CircleQuestionMark,
  no_health: CircleQuestionMark,
  harmless: CircleCheck,
  healthy: CircleCheck,
};

const SURENESS: Record<Confidence, string> = {
  certain: "The record leaves no gap",
  likely: "The record has gaps, named below",
  unsure: "The record does not show enough",
};

function Chain({ dump, chain }: DumpProps & { chain: ChainLink[] }) {
  const session = sessionOf(dump);
  const selected = session.selected.value;
  return (
    <ol class="chain" aria-label="From the cause to the harm">
      {chain.map((link, i) => {
        const { digest, part, is_first_nan } = link;
        const way = formatWay(link);
        return (
          <li key={i}>
            {i > 0 && <span class="muted">{way.length > 0 ? `→ ${way.join(", ")} →` : "→"}</span>}
            <button
              type="button"
              class={`is-${digest.health.condition}`}
              title={[digest.op_name, formatPlace(digest.place), part].filter(Boolean).join(", ")}
              aria-current={selected !== null && keyOf(selected) === keyOf(digest.value)}
              onClick={() => session.goTo(digest.value)}
            >
              <b>{opLabel(digest)}</b> {is_first_nan && i > 0 ? "first NaN" : digest.health.faults}
            </button>
          </li>
        );
      })}
    </ol>
  );
}

function originFacts({ dump }: DumpProps, { digest, forward, when, call, inputs }: Origin) {
  return {
    Where: (
      <>
        {digest.place ? (
          <PlaceLink dump={dump} place={digest.place} />
        ) : (
          "a line that is not on record"
        )}
        {digest.place?.function && (
          <>
            {" "}
            in <span class="mono">{digest.place.function}</span>
          </>
        )}
        {when && `, ${when}`}
        {call && !when && (
          <>
            , <CallLink dump={dump} call={call} from={digest.value} />
          </>
        )}{" "}
        <HealthFlag health={digest.health} />
      </>
    ),
    "Gradient of": forward && <OpLink dump={dump} digest={forward} />,
    Inputs: inputs.length > 0 && <Neighbours dump={dump} neighbours={inputs.slice(0, 6)} />,
  };
}

function Evidence({
  dump,
  why: { verdict, origin, chain, others, harmless },
}: DumpProps & { why: Why }) {
  const place = origin?.digest.place;
  const lines = (items: preact.ComponentChild[]) =>
    items.length > 0 && items.map((item, i) => <div key={i}>{item}</div>);
  return (
    <div class="verdict-evidence">
      {place && <SourceExcerpt dump={dump} file={place.file} line={place.line} around={2} />}
      <Facts
        entries={{
          ...(origin && originFacts({ dump }, origin)),
          Harm: verdict.harm,
          Remedy: verdict.remedy,
          Chain: chain.length > 1 && <Chain dump={dump} chain={chain} />,
          Caveats: lines(verdict.caveats),
          "Rerun with": verdict.rerun && <CodeBlock code={verdict.rerun} />,
          Also: lines(
            others.map((other) => (
              <>
                <OpLink dump={dump} digest={other.origin} />: {other.reason}
              </>
            )),
          ),
          Harmless: lines(
            harmless.map((item) => (
              <>
                {item.origin.health.faults} from <OpLink dump={dump} digest={item.origin} />,{" "}
                {item.absorber ? (
                  <>
                    absorbed by <OpLink dump={dump} digest={item.absorber} />
                  </>
                ) : (
                  formatHarmless(item)
                )}
              </>
            )),
          ),
        }}
      />
    </div>
  );
}

export function Verdict({ dump, why }: DumpProps & { why: Why }) {
  const [isOpen, setOpen] = useState(true);
  const { outcome, confidence, headline, reason, caveats } = why.verdict;
  const Icon = ICONS[outcome];
  const hasEvidence = why.origin !== null || caveats.length + why.harmless.length > 0;
  return (
    <section class={`verdict is-${outcome}`} aria-label="Verdict">
      <header>
        <Icon size={20} />
        <div class="spacer">
          <h2>{headline}</h2>
          {reason && <p>{capitalised(reason)}.</p>}
        </div>
        {outcome !== "no_health" && (
          <span class="flag" title={SURENESS[confidence]}>
            {capitalised(confidence)}
          </span>
        )}
        {hasEvidence && (
          <IconButton
            icon={isOpen ? ChevronUp : ChevronDown}
            label={isOpen ? "Hide the evidence" : "Show the evidence"}
            onClick={() => setOpen(!isOpen)}
          />
        )}
      </header>
      {isOpen && hasEvidence && <Evidence dump={dump} why={why} />}
    </section>
  );
}
