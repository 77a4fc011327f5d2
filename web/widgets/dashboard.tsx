// The frame of every view that shows a card for each tag.

import type { ComponentChildren } from "preact";
import { Fragment } from "preact";
import { useRef, useState } from "preact/hooks";
import { counted, formatCount } from "../engine/format.ts";
import { tagFilter } from "../state/filters.ts";
import { shownRuns } from "../state/run-choice.ts";
import { setter } from "../state/setter.ts";
import { groupTags, type Tag } from "../state/tag-groups.ts";
import { EmptyState, SearchBox } from "./controls.tsx";
import { RunList } from "./run-list.tsx";
import { useCardBudget } from "./use-card-budget.ts";
import "./dashboard.css";

const CARDS_AT_A_TIME = 60;

type GroupProps<Item> = {
  title: string;
  items: Item[];
  keyOf: (item: Item) => string;
  isClosed?: boolean;
  /** The key of an item that is rendered however far down it stands. */
  needed?: string | undefined;
  /** How many to render for now. */
  budget?: number;
  children: (item: Item) => ComponentChildren;
};

export function CardGroup<Item>({
  title,
  items,
  keyOf,
  isClosed,
  needed,
  budget = Number.POSITIVE_INFINITY,
  children,
}: GroupProps<Item>) {
  const [limit, setLimit] = useState(CARDS_AT_A_TIME);
  const rendered = budget < Math.min(items.length, CARDS_AT_A_TIME) ? budget : limit;
  const [isOpen, setOpen] = useState(!isClosed);
  return (
    <details
      class="card-group"
      open={isOpen}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary>
        <b>{title}</b>
        <span class="muted">{formatCount(items.length)}</span>
      </summary>
      <div class="cards">
        {isOpen &&
          items
            .filter((item, i) => i < rendered || keyOf(item) === needed)
            .map((item) => <Fragment key={keyOf(item)}>{children(item)}</Fragment>)}
      </div>
      {items.length > limit && (
        <button type="button" class="button" onClick={() => setLimit(limit + CARDS_AT_A_TIME)}>
          Show more ({counted(items.length - limit, "card")} left)
        </button>
      )}
    </details>
  );
}

/** A card's title line: the tag, its display name and description, and then any controls. */
export function CardHeader({
  tag,
  children,
}: {
  tag: Omit<Tag, "sources">;
  children?: ComponentChildren;
}) {
  const about = [tag.display_name !== tag.tag && tag.display_name, tag.description]
    .filter(Boolean)
    .join(": ");
  return (
    <header class="card-header">
      <h3 class="clipped" title={tag.tag}>
        {tag.tag}
      </h3>
      <span class="clipped muted spacer" title={about}>
        {about}
      </span>
      {children}
    </header>
  );
}

type Props = {
  /** What the tags hold, such as "images". */
  what: string;
  tags: Tag[];
  /** Go in the toolbar, after the tag filter. */
  controls?: ComponentChildren;
  /** Groups that come before those of the tags. */
  lead?: ComponentChildren;
  /** A tag whose card must be rendered. */
  neededTag?: string | undefined;
  /** Whether each card takes the whole width. */
  isWide?: boolean;
  /** Returns a tag's card, an element of class "card". */
  children: (tag: Tag) => ComponentChildren;
};

export function Dashboard({ what, tags, controls, lead, neededTag, isWide, children }: Props) {
  let wanted = 0;
  const groups = groupTags(tags).map((group) => {
    const cardsBefore = wanted;
    wanted += Math.min(group.tags.length, CARDS_AT_A_TIME);
    return { ...group, cardsBefore };
  });
  const end = useRef<HTMLDivElement>(null);
  const budget = useCardBudget(wanted, end);
  const begun = groups.filter(
    (group) => group.cardsBefore < budget || group.tags.some(({ tag }) => tag === neededTag),
  );

  function whyNoCards(): string {
    if (shownRuns.value.length === 0) return "No run is shown. Tick one in the list of runs.";
    return tags.length > 0
      ? "No tag of the shown runs matches the filter."
      : `The shown runs have no ${what}.`;
  }
  return (
    <>
      <RunList />
      <div class={`dashboard stack ${isWide ? "is-wide" : ""}`}>
        <div class="toolbar">
          <SearchBox
            label="Filter tags"
            takesPattern
            value={tagFilter.value}
            onChange={setter(tagFilter)}
            hasHotkey
          />
          {controls}
        </div>
        <div class="card-area stack">
          <div class="card-groups" aria-busy={budget < wanted}>
            {lead}
            {begun.map(({ prefix, tags: items, cardsBefore }) => (
              <CardGroup
                key={prefix}
                title={prefix || (groups.length === 1 ? "All tags" : "Other tags")}
                items={items}
                keyOf={(item) => item.tag}
                needed={neededTag}
                budget={budget - cardsBefore}
              >
                {children}
              </CardGroup>
            ))}
            {groups.length === 0 && <EmptyState>{whyNoCards()}</EmptyState>}
            <div ref={end} />
          </div>
        </div>
      </div>
    </>
  );
}
