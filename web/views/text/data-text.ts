/** An object with a quoted key, or a list of them: JSON, JSON Lines, or a dict as Python prints it. */
const OBJECTS = /^[[\s]*\{\s*["']/;

/** Whether a text is data, in which Markdown would eat `__`, `*` and the indentation. */
export function isData(text: string): boolean {
  const trimmed = text.trim();
  if (!/^[[{]/.test(trimmed) || !/[\]}]$/.test(trimmed.slice(-1))) return false;
  if (OBJECTS.test(trimmed)) return true;
  try {
    JSON.parse(trimmed.replace(/NaN|Infinity/g, "0"));
    return true;
  } catch {
    return false;
  }
}
