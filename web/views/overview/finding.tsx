import type { LucideIcon } from "lucide-preact";
import { type ComponentChildren, Fragment } from "preact";
import { useState } from "preact/hooks";
import { formatCount } from "../../engine/format.ts";

const LISTED_AT_FIRST = 6;
const LISTED_AT_A_TIME = 30;

export function Link({ onClick, children }: { onClick: () => void; children: ComponentChildren }) {
  return (
    <button type="button" class="link" onClick={onClick}>
      {children}
    </button>
  );
}

type FindingProps = {
  icon: LucideIcon;
  /** A class, such as "is-nan". */
  tone: string;
  /** The name of the run, dump or series. */
  of: string;
  children: ComponentChildren;
};

export function Finding({ icon: Icon, tone, of, children }: FindingProps) {
  return (
    <li class="finding">
      <Icon size={15} class={tone} />
      <b class="clipped at-start" title={of}>
        <bdi>{of}</bdi>
      </b>
      <div>{children}</div>
    </li>
  );
}

type Props<Item> = {
  title: string;
  items: readonly Item[];
  /** What stands beside the title, if not the number of items. */
  tally?: string;
  /** What is said when there are no items. */
  none?: string;
  keyOf?: (item: Item) => string;
  /** The key of an item that must be listed, however far down it is. */
  sought?: string;
  /** Quiet lines under the list. */
  footer?: ComponentChildren;
  /** Returns a list item. */
  children: (item: Item) => ComponentChildren;
};

export function Findings<Item>(props: Props<Item>) {
  const { title, items, tally, none, keyOf, sought, footer, children } = props;
  const [limit, setLimit] = useState(LISTED_AT_FIRST);
  const needed = sought ? items.findIndex((item) => keyOf?.(item) === sought) + 1 : 0;
  if (needed > limit) setLimit(needed);
  return (
    <section class={`findings ${items.length > 0 ? "" : "is-empty"}`} aria-label={title}>
      <h2>
        {title}{" "}
        <span class="muted">{tally ?? (items.length > 0 ? formatCount(items.length) : none)}</span>
      </h2>
      {items.length > 0 && (
        <ul>
          {items.slice(0, limit).map((item, i) => (
            <Fragment key={keyOf?.(item) ?? i}>{children(item)}</Fragment>
          ))}
        </ul>
      )}
      {items.length > limit && (
        <button type="button" class="button" onClick={() => setLimit(limit + LISTED_AT_A_TIME)}>
          Show more ({formatCount(items.length - limit)} left)
        </button>
      )}
      {footer}
    </section>
  );
}
