import type { ComponentChildren } from "preact";

type Props = { title: string; action?: ComponentChildren; children: ComponentChildren };

export function Section({ title, action, children }: Props) {
  return (
    <section class="section" aria-label={title}>
      <header>
        <h3>{title}</h3>
        {action}
      </header>
      {children}
    </section>
  );
}
