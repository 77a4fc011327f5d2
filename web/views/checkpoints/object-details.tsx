import { useEffect } from "preact/hooks";
import type { ItemName } from "#api";
import {
  baseName,
  counted,
  formatBytes,
  formatCount,
  formatNumber,
  formatShape,
  formatTime,
} from "../../engine/format.ts";
import { refreshNotices } from "../../state/late-notices.ts";
import { CopyButton, EmptyState, Facts, ProblemNote } from "../../widgets/controls.tsx";
import { TensorViewer } from "../../widgets/tensor/tensor-viewer.tsx";
import { Working } from "../../widgets/tensor/working.tsx";
import { useJob } from "../../widgets/use-job.ts";
import { ByteMap } from "./byte-map.tsx";
import { Extras } from "./extras.tsx";
import { ROOT_NAME } from "./object-row.tsx";
import { type Selection, select } from "./selection.ts";

/** More than any screen has, so that the viewer fills the pane. */
const VIEWER_ROWS = 200;

function ItemLink({ to }: { to: Pick<ItemName, "id" | "name"> }) {
  return (
    <button type="button" class="link mono" onClick={() => select(to.id)}>
      {to.name || ROOT_NAME}
    </button>
  );
}

function sharedFacts({ details: { links, link_count } }: Selection) {
  const more = link_count - links.length;
  return {
    "Also named": links.length > 0 && (
      <div class="object-links">
        {links.map((link) => (
          <ItemLink key={link.item} to={link} />
        ))}
        {more > 0 && `and ${formatCount(more)} more`}
      </div>
    ),
  };
}

function TensorDetails({ selection }: { selection: Selection }) {
  const { checkpoint, details } = selection;
  const { unit } = checkpoint;
  const {
    key,
    row: { dtype, shape, tied_to },
  } = details;
  // The viewer verifies a tensor of real numbers in the pass that it makes for its figures.
  const isLeftToViewer = details.is_real && details.has_values;
  const check = useJob(isLeftToViewer ? undefined : unit, "checkpoint.check_tensor", { key }, [
    details,
  ]);
  const { step, problem } = check.isStale ? {} : check;
  useEffect(() => {
    if (problem) void refreshNotices(unit);
  }, [problem]);
  const verdict = step?.is_done ? (
    "checksum verified"
  ) : (
    <Working label="Verifying" share={step?.progress ?? 0} />
  );
  const slices = details.slices > 0 && ` in ${counted(details.slices, "slice")}`;
  return (
    <>
      <Facts
        entries={{
          Key: <span class="mono">{key}</span>,
          Variable: details.full_name && <span class="mono">{details.full_name}</span>,
          "Slot of": details.relative && <ItemLink to={details.relative} />,
          "Tied to": tied_to !== null && <ItemLink to={{ id: tied_to, name: tied_to }} />,
          ...sharedFacts(selection),
          Stored: (
            <span title={details.files.join("\n")}>
              {formatBytes(details.bytes)}
              {slices}
              {!problem && details.has_checksum && !isLeftToViewer && <>, {verdict}</>}
            </span>
          ),
        }}
      />
      <ProblemNote problem={problem} />
      {details.has_values ? (
        <TensorViewer
          key={key}
          unit={unit}
          tensor={{ checkpoint_key: key }}
          name={`${baseName(checkpoint.name)} ${details.path}`}
          mostRows={VIEWER_ROWS}
        />
      ) : (
        <EmptyState>
          <span class="mono">{`${dtype} ${formatShape(shape ?? [])}`}</span>
          {dtype === "variant"
            ? "A variant is opaque state, such as that of a dataset's iterator."
            : "Its values cannot be shown."}
        </EmptyState>
      )}
    </>
  );
}

function rootFacts({ checkpoint: { summary, unit } }: Selection) {
  const { objects, shards, place, progress } = summary;
  const parts = unit.plan.parts.map(({ name }) => baseName(name)).join(", ");
  return {
    Epoch: progress.epoch !== null && formatNumber(progress.epoch),
    Step: progress.step !== null && formatCount(progress.step),
    Objects: objects !== null && formatCount(objects),
    ...(parts ? { "Made of": parts } : { "Data files": formatCount(shards) }),
    Saved: place.saved_at !== null && formatTime(place.saved_at),
  };
}

function SubtreeDetails({ selection }: { selection: Selection }) {
  const { checkpoint, details } = selection;
  const { totals, item } = details.row;
  const ofSlots =
    totals.slot_bytes > 0 ? `, of which optimizer state ${formatBytes(totals.slot_bytes)}` : "";
  return (
    <>
      <Facts
        entries={{
          Parameters: formatCount(totals.parameters),
          Tensors: formatCount(totals.tensors),
          Size: formatBytes(totals.bytes) + ofSlots,
          Slots:
            details.slot_count > 0 &&
            `${formatCount(details.slot_count)} more, ${formatBytes(details.slot_bytes)}, listed under their variables`,
          "Saved by": details.saver && <span class="mono">{details.saver}</span>,
          ...sharedFacts(selection),
          ...(item === 0 && rootFacts(selection)),
        }}
      />
      {item === 0 && <Extras checkpoint={checkpoint} />}
      {totals.bytes > 0 ? (
        <ByteMap unit={checkpoint.unit} item={item} />
      ) : (
        <EmptyState>No bytes are stored under this object.</EmptyState>
      )}
    </>
  );
}

export function ObjectDetails({ selection }: { selection: Selection }) {
  const { checkpoint, details, missing } = selection;
  const { row, ancestors, relative } = details;

  function renderBody() {
    if (row.shape) return <TensorDetails selection={selection} />;
    if (row.kind !== "link" || !relative) return <SubtreeDetails selection={selection} />;
    return (
      <EmptyState>
        This is another name of one object, which is stored once, as
        <ItemLink to={relative} />
      </EmptyState>
    );
  }

  return (
    <section class="object-details stack" aria-label="Details">
      {missing !== null && (
        <p class="object-missing" role="status">
          {checkpoint.name} has no <span class="mono">{missing}</span>.
        </p>
      )}
      <nav class="object-path" aria-label="Path">
        {ancestors.map((above) => (
          <span key={above.item}>
            <ItemLink to={above} /> /
          </span>
        ))}
        <h3 class="mono">{row.item === 0 ? checkpoint.name : row.name}</h3>
        {row.item > 0 && (
          <CopyButton
            label={row.shape ? "Copy the key" : "Copy the path"}
            text={() => (row.shape ? details.key : details.key_path)}
          />
        )}
      </nav>
      {renderBody()}
    </section>
  );
}
