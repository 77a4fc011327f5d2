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
import { type DrawnGroups, RunList } from "./run-list.tsx";
import { useCardBudget } from "./use-card-budget.ts";
import "./dashboard.css";

export const CARDS_AT_A_TIME = 60;

type GroupProps = {
  title: string;
  tags: Tag[];
  /** How many to render for now. */
  budget: number;
  children: (tag: Tag) => ComponentChildren;
};

function CardGroup({ title, tags, budget, children }: GroupProps) {
  const [limit, setLimit] = useState(CARDS_AT_A_TIME);
  const rendered = budget < Math.min(tags.length, CARDS_AT_A_TIME) ? budget : limit;
  const [isOpen, setOpen] = useState(true);
  return (
    <details
      class="card-group"
      open={isOpen}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary>
        <b>{title}</b>
        <span class="muted">{formatCount(tags.length)}</span>
      </summary>
      <div class="cards">
        {isOpen &&
          tags.slice(0, rendered).map((tag) => <Fragment key={tag.tag}>{children(tag)}</Fragment>)}
      </div>
      {tags.length > limit && (
        <button type="button" class="button" onClick={() => setLimit(limit + CARDS_AT_A_TIME)}>
          Show more ({counted(tags.length - limit, "card")} left)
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

/** `what` is what the tags hold, such as "images". */
export function NoCards({ what, hasTags }: { what: string; hasTags: boolean }) {
  if (shownRuns.value.length === 0)
    return <EmptyState>No run is shown. Tick one in the list of runs.</EmptyState>;
  return (
    <EmptyState>
      {hasTags ? "No tag of the shown runs matches the filter." : `The shown runs have no ${what}.`}
    </EmptyState>
  );
}

type FrameProps = {
  /** Go in the toolbar, after the tag filter. */
  controls?: ComponentChildren;
  /** Whether each card takes the whole width. */
  isWide?: boolean | undefined;
  groups?: DrawnGroups;
  children: ComponentChildren;
};

export function DashboardFrame({ controls, isWide, groups, children }: FrameProps) {
  return (
    <>
      <RunList groups={groups} />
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
        {children}
      </div>
    </>
  );
}

type Props = Pick<FrameProps, "controls" | "isWide"> & {
  what: string;
  tags: Tag[];
  /** Returns a tag's card, an element of class "card". */
  children: (tag: Tag) => ComponentChildren;
};

export function Dashboard({ what, tags, controls, isWide, children }: Props) {
  let wanted = 0;
  const groups = groupTags(tags).map((group) => {
    const cardsBefore = wanted;
    wanted += Math.min(group.tags.length, CARDS_AT_A_TIME);
    return { ...group, cardsBefore };
  });
  const end = useRef<HTMLDivElement>(null);
  const { budget, isRising } = useCardBudget(wanted, end);
  const begun = groups.filter((group) => group.cardsBefore < budget);
  return (
    <DashboardFrame controls={controls} isWide={isWide}>
      <div class="card-area stack">
        <div class="card-groups" aria-busy={isRising}>
          {begun.map(({ name, tags: items, cardsBefore }) => (
            <CardGroup
              key={name}
              title={name.replace(/\/$/, "") || (groups.length === 1 ? "All tags" : "Other tags")}
              tags={items}
              budget={budget - cardsBefore}
            >
              {children}
            </CardGroup>
          ))}
          {groups.length === 0 && <NoCards what={what} hasTags={tags.length > 0} />}
          <div ref={end} class="grid-end" />
        </div>
      </div>
    </DashboardFrame>
  );
}
