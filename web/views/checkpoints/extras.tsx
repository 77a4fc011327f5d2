import type { ComponentChildren } from "preact";
import type { PlainValue } from "#api";
import { formatCount } from "../../engine/format.ts";
import type { OpenCheckpoint } from "../../state/units.ts";
import { useQuery } from "../../widgets/use-query.ts";

/** A longer list begins folded. */
const MOST_UNFOLDED = 12;

type ListProps = { title: string; count: number; isOpen: boolean; children: ComponentChildren };

function FoldedList({ title, count, isOpen, children }: ListProps) {
  if (count === 0) return null;
  return (
    <details class="object-extras" open={isOpen}>
      <summary>
        {title} <span class="muted">{formatCount(count)}</span>
      </summary>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and so needs the keyboard. */}
      <section class="mono" aria-label={title} tabIndex={0}>
        {children}
      </section>
    </details>
  );
}

function Values({
  title,
  values,
  omitted = 0,
}: {
  title: string;
  values: PlainValue[];
  omitted?: number;
}) {
  return (
    <FoldedList
      title={title}
      count={values.length + omitted}
      isOpen={values.length <= MOST_UNFOLDED}
    >
      <dl>
        {values.map(({ key, text }) => (
          <div key={key}>
            <dt class="muted">{key}</dt>
            <dd>{text}</dd>
          </div>
        ))}
      </dl>
      {omitted > 0 && <p class="muted">and {formatCount(omitted)} more</p>}
    </FoldedList>
  );
}

/** What a checkpoint holds beside its tensors. */
export function Extras({ checkpoint }: { checkpoint: OpenCheckpoint }) {
  const { value } = useQuery(() => checkpoint.unit.ask("checkpoint.extras", {}), [checkpoint]);
  if (!value) return null;
  const globals = value.globals.toSorted(
    (a, b) => Number(a.is_understood) - Number(b.is_understood),
  );
  return (
    <>
      <Values title="Values" values={value.values} omitted={value.omitted_values} />
      <Values title="Metadata" values={value.metadata} />
      <FoldedList
        title="Named by its pickle, and not run"
        count={globals.length}
        isOpen={globals[0]?.is_understood === false}
      >
        <ul>
          {globals.map(({ name, is_understood }) => (
            <li key={name} class={is_understood ? "muted" : ""}>
              {name}
              {is_understood && " (describes data)"}
            </li>
          ))}
        </ul>
      </FoldedList>
    </>
  );
}
