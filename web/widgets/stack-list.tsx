import "./stack-list.css";

/** Python frames, the innermost first. `source` is the one of the program's own code. */
export function StackList({ frames, source }: { frames: string[]; source: string }) {
  const own = frames.indexOf(source);
  return (
    <ol class="stack-list mono" aria-label="Stack">
      {frames.map((frame, i) => (
        <li key={i} class={i === own ? "" : "muted"}>
          {frame}
        </li>
      ))}
    </ol>
  );
}
