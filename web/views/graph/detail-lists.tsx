import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { GraphFunction, GraphMentions, GraphScene } from "#api";
import { counted, formatCount } from "../../engine/format.ts";
import { enter, select } from "./settings.ts";

const AT_FIRST = 12;

export function Part({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="graph-part" aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

type ListProps<T> = {
  title: string;
  items: T[];
  total?: number;
  children: (item: T) => ComponentChildren;
};

/** The first few, and the others on request. Nothing, if there are none. */
export function ShortList<T>({ title, items, total = items.length, children }: ListProps<T>) {
  const [showsAll, setShowsAll] = useState(false);
  if (total === 0) return null;
  const shown = showsAll ? items : items.slice(0, AT_FIRST);
  return (
    <Part title={title}>
      <ul>
        {shown.map((item, i) => (
          <li key={i}>{children(item)}</li>
        ))}
      </ul>
      {shown.length < items.length ? (
        <button type="button" class="link" onClick={() => setShowsAll(true)}>
          {`${formatCount(total - shown.length)} more`}
        </button>
      ) : (
        total > shown.length && (
          <p class="muted">{`and ${formatCount(total - shown.length)} more`}</p>
        )
      )}
    </Part>
  );
}

function NameLink({ name, onClick }: { name: string; onClick: () => void }) {
  return (
    <button type="button" class="link mono clipped at-start" title={name} onClick={onClick}>
      <bdi>{name}</bdi>
    </button>
  );
}

export function Mentions({
  title,
  mentions,
  scene,
}: {
  title: string;
  mentions: GraphMentions;
  scene: GraphScene;
}) {
  return (
    <ShortList title={title} items={mentions.listed} total={mentions.total}>
      {({ name, type, note, is_control }) => (
        <>
          {type ? (
            <NameLink name={name} onClick={() => select(scene, name)} />
          ) : (
            <span class="mono clipped" title={name}>
              {name}
            </span>
          )}
          <span class="muted clipped" title={`${type} ${note}`}>
            {type ? (is_control ? "control" : note || type) : "not in this graph"}
          </span>
        </>
      )}
    </ShortList>
  );
}

/** The largest first, since a SavedModel has hundreds of small ones. */
export function Functions({ title, functions }: { title: string; functions: GraphFunction[] }) {
  return (
    <ShortList title={title} items={functions.toSorted((a, b) => b.nodes - a.nodes)}>
      {({ name, label, nodes }) => (
        <>
          <NameLink name={label.replace(/^__inference_/, "") || name} onClick={() => enter(name)} />
          <span class="muted">{counted(nodes, "node")}</span>
        </>
      )}
    </ShortList>
  );
}
