import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { isData } from "./data-text.ts";
import { RawText } from "./raw-text.tsx";
import { toSafeElement } from "./safe-markdown.ts";

export function Markdown({ text }: { text: string }) {
  const isShownAsWritten = useMemo(() => isData(text), [text]);
  return isShownAsWritten ? <RawText text={text} /> : <Formatted text={text} />;
}

function Formatted({ text }: { text: string }) {
  const parent = useRef<HTMLDivElement>(null);
  const element = useMemo(() => toSafeElement(text), [text]);
  useLayoutEffect(() => {
    if (element) parent.current?.append(element);
    return () => element?.remove();
  }, [element]);
  if (element) return <div ref={parent} class="markdown" />;
  return (
    <>
      <p class="muted">Shown raw, since it is too long or too tangled to format.</p>
      <RawText text={text} />
    </>
  );
}
