// What a card says of its runs' history, with the buttons that act on it.
import { counted } from "../engine/format.ts";
import { joinPieces } from "../state/run-choice.ts";
import { purge, showsSupersededMedia } from "../state/settings.ts";
import { canSplit, type Split, setSplit } from "../state/splits.ts";
import type { RunSeries } from "../state/tag-groups.ts";

export type NoteAction = { label: string; act: () => void };

export function splitAction(sources: readonly RunSeries[], by: Split): NoteAction[] {
  const wholes = sources.map(({ run }) => run.training).filter((one) => canSplit(one, by));
  return wholes.length > 0 ? [{ label: `Split ${by}`, act: () => setSplit(wholes, by) }] : [];
}

export function HistoryNote({ text, actions }: { text: string; actions: NoteAction[] }) {
  return (
    <p class="history-note muted" role="note">
      {text}
      {actions.map(({ label, act }) => (
        <span key={label}>
          {" "}
          <button type="button" class="link" onClick={act}>
            {label}
          </button>
        </span>
      ))}
    </p>
  );
}

/** For a card that shows pieces of a training. */
export function JoinNote({ sources }: { sources: readonly RunSeries[] }) {
  const wholes = [...new Set(sources.flatMap(({ run }) => run.training.whole ?? []))];
  if (!wholes[0]) return null;
  const subject =
    wholes.length > 1 ? `${counted(wholes.length, "run")} are` : `${wholes[0].name} is`;
  return (
    <HistoryNote
      text={`${subject} split up.`}
      actions={[{ label: "Join", act: () => joinPieces(wholes) }]}
    />
  );
}

/** For the cards of everything but scalars. */
export function MediaNotes({ sources }: { sources: readonly RunSeries[] }) {
  const affected = sources.filter(({ superseded }) => superseded > 0);
  const count = affected.reduce((sum, { superseded }) => sum + superseded, 0);
  const isShown = showsSupersededMedia.value || !purge.value;
  const flip = {
    label: isShown ? "Hide" : "Show",
    act() {
      showsSupersededMedia.value = !isShown;
    },
  };
  const subject = `${counted(count, "superseded value")} ${count === 1 ? "is" : "are"}`;
  return (
    <>
      {count > 0 && (
        <HistoryNote
          text={`${subject} ${isShown ? "shown among the others" : "hidden"}.`}
          actions={[...(purge.value ? [flip] : []), ...splitAction(affected, "attempts")]}
        />
      )}
      <JoinNote sources={sources} />
    </>
  );
}
