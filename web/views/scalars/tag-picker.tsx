import { ListPlus } from "lucide-preact";
import { useState } from "preact/hooks";
import { matcherOf } from "../../state/patterns.ts";
import { SearchBox } from "../../widgets/controls.tsx";
import { closePopover, Popover } from "../../widgets/popover.tsx";
import { scalarTags } from "./charts.ts";
import { toggled } from "./settings.ts";

const MOST_LISTED = 200;

type Props = { label: string; action: string; tags: string[]; onPick: (tags: string[]) => void };

function TagChoices({ action, tags, onPick }: Props) {
  const [filter, setFilter] = useState("");
  const [chosen, setChosen] = useState(tags);
  const matches = matcherOf(filter);
  const listed = scalarTags.value.filter(({ tag }) => matches(tag));
  function confirm({ currentTarget }: { currentTarget: Element }) {
    closePopover(currentTarget);
    onPick(chosen);
  }
  return (
    <>
      <SearchBox label="Find a tag" takesPattern value={filter} onChange={setFilter} />
      <div class="tag-choices">
        {listed.slice(0, MOST_LISTED).map(({ tag }) => (
          <label key={tag}>
            <input
              type="checkbox"
              checked={chosen.includes(tag)}
              onChange={() => setChosen(toggled(chosen, tag))}
            />
            <span class="clipped">{tag}</span>
          </label>
        ))}
        {listed.length > MOST_LISTED && <p class="muted">Type to find the others.</p>}
      </div>
      <button type="button" class="button primary" disabled={chosen.length < 2} onClick={confirm}>
        {action}
      </button>
    </>
  );
}

/** Chooses the tags that share one chart. */
export function TagPicker(props: Props) {
  return (
    <Popover label={props.label} class="icon-button" face={<ListPlus size={15} />}>
      <TagChoices {...props} />
    </Popover>
  );
}
