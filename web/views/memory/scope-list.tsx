import { CornerLeftUp } from "lucide-preact";
import type { Instant } from "#api";
import { counted, formatBytes } from "../../engine/format.ts";
import { setter } from "../../state/setter.ts";
import { IconButton } from "../../widgets/controls.tsx";
import { Cell, VirtualList } from "../../widgets/virtual-list.tsx";
import { scope } from "./settings.ts";

export function ScopeList({ instant }: { instant: Instant }) {
  const outer = scope.value;
  const enter = setter(scope);
  return (
    <section class="memory-side stack" aria-label="Scopes">
      <div class="toolbar">
        <h2 class="clipped">By scope{outer && `, in ${outer}`}</h2>
        <IconButton
          icon={CornerLeftUp}
          label="Up one scope"
          disabled={!outer}
          onClick={() => enter(outer.replace(/[^/]*\/?$/, ""))}
        />
      </div>
      <VirtualList label="Totals by scope" count={instant.scopes.length}>
        {(row) => {
          const total = instant.scopes[row];
          if (!total) return null;
          const share = total.bytes / Math.max(instant.bytes, 1);
          return (
            <>
              <Cell class="memory-size" title={counted(total.tensors, "tensor")}>
                {formatBytes(total.bytes)}
              </Cell>
              <Cell class="memory-share" title={`${Math.round(share * 100)}% of what is alive`}>
                <span style={{ width: `${share * 100}%` }} />
              </Cell>
              <Cell class="memory-name">
                {total.scope.length > outer.length ? (
                  <button
                    type="button"
                    class="link mono clipped"
                    onClick={() => enter(total.scope)}
                  >
                    {total.scope.slice(outer.length)}
                  </button>
                ) : (
                  <span class="muted">{outer ? "directly in this scope" : "in no scope"}</span>
                )}
              </Cell>
            </>
          );
        }}
      </VirtualList>
    </section>
  );
}
