import { batch } from "@preact/signals";
import { useId, useRef, useState } from "preact/hooks";
import { moveArrangements } from "../../state/chart-arrangement.ts";
import { labelOfTraining } from "../../state/run-looks.ts";
import { expanded } from "../../state/scalars-link.ts";
import { setter } from "../../state/setter.ts";
import { trainings } from "../../state/units.ts";
import { Dropdown, ProblemNote } from "../../widgets/controls.tsx";
import { closePopover } from "../../widgets/popover.tsx";
import { useQuery } from "../../widgets/use-query.ts";
import { baseline, checkFormula, derivedKey, metricNames } from "./derived.ts";
import { baselineName, formulas } from "./settings.ts";

const MOST_OFFERED = 500;

/** Takes the place of `old`, or is added. An empty one only removes `old`. */
export function setFormula(formula: string, old: string | undefined): void {
  const keyNow = (key: string) =>
    old !== undefined && key === derivedKey(old) ? formula && derivedKey(formula) : key;
  const all = formulas.value.map((other) => (other === old ? formula : other));
  batch(() => {
    formulas.value = [...new Set([...all, formula])].filter(Boolean);
    moveArrangements(keyNow);
    expanded.value = old === undefined ? "" : keyNow(expanded.value);
  });
}

const quotedIfOdd = (name: string) =>
  /^[a-z_][\w./]*$/i.test(name) ? name : name.includes('"') ? `'${name}'` : `"${name}"`;

/** The body of a popover that adds a derived metric, or with `old` changes one. */
export function FormulaEditor({ old }: { old?: string }) {
  const [text, setText] = useState(old ?? "");
  const input = useRef<HTMLInputElement>(null);
  const mistakeId = useId();
  const { value: checked, problem } = useQuery(
    () => checkFormula(text)?.then((check) => ({ text, ...check })),
    [text],
  );
  const mistake = checked?.text.trim() ? checked.mistake : null;
  const usesBaseline = (checked?.baseline_metrics.length ?? 0) > 0;

  async function submit(event: Event) {
    event.preventDefault();
    const check = await checkFormula(text)?.catch(() => undefined);
    if (!check || (check.baseline_metrics.length > 0 && !baseline.value)) return;
    if (check.mistake) {
      input.current?.focus();
      return input.current?.setSelectionRange(check.mistake.from, check.mistake.to);
    }
    closePopover(input.current);
    setFormula(text.trim(), old);
    if (old === undefined) document.querySelector(".chart-grid")?.scrollTo({ top: 0 });
  }

  function insert(name: string) {
    const field = input.current;
    if (!field || !name) return;
    const [start, end] = [field.selectionStart ?? text.length, field.selectionEnd ?? text.length];
    field.setRangeText(quotedIfOdd(name), start, end, "end");
    field.focus();
    setText(field.value);
  }

  return (
    <form class="formula-editor" onSubmit={submit}>
      <input
        ref={input}
        class="text-box mono"
        aria-label="Formula"
        aria-invalid={!!mistake}
        aria-describedby={mistakeId}
        placeholder="exp(eval/loss)"
        spellcheck={false}
        autocapitalize="off"
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
      />
      <div id={mistakeId} class="formula-mistake" role="status">
        {checked && mistake && (
          <>
            <code>
              {checked.text.slice(0, mistake.from)}
              <mark>{checked.text.slice(mistake.from, mistake.to) || " "}</mark>
              {checked.text.slice(mistake.to)}
            </code>
            <p class="is-bad">{mistake.message}</p>
          </>
        )}
      </div>
      <ProblemNote problem={problem} />
      <Dropdown
        label="Insert a metric"
        value=""
        options={[
          ["", "Insert a metric"],
          ...metricNames.value.slice(0, MOST_OFFERED).map((name) => [name, name] as const),
        ]}
        onChange={insert}
      />
      {usesBaseline && (
        <Dropdown
          label="Baseline run"
          value={baseline.value?.name ?? ""}
          options={[
            ["", "Choose the baseline run"],
            ...trainings.value.map(
              (one) => [one.name, `Baseline: ${labelOfTraining(one)}`] as const,
            ),
          ]}
          onChange={setter(baselineName)}
        />
      )}
      <p class="muted">
        Such as <code>val_loss - loss</code>, <code>rate(tokens)</code> for the change per second,{" "}
        <code>best(val_acc)</code> for the best so far, or <code>loss - baseline(loss)</code>. To
        divide, put spaces round the <code>/</code>.
      </p>
      <button
        type="submit"
        class="button primary"
        disabled={text.trim() === "" || (usesBaseline && !baseline.value)}
      >
        {old === undefined ? "Add the chart" : "Apply"}
      </button>
    </form>
  );
}
