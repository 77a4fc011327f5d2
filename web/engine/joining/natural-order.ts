const ALPHABET = new Intl.Collator("en");
const NUMBER = /(\d+(?:\.\d+)?(?:e-\d+)?)/;

/** In `parts`, text and numbers alternate, starting with text. */
type Name = { text: string; parts: string[] };

const parsed = (text: string): Name => ({ text, parts: text.split(NUMBER) });

function compareParsed(a: Name, b: Name): number {
  for (let i = 0; i < a.parts.length; i++) {
    const part = a.parts[i] ?? "";
    const other = b.parts[i];
    if (other === undefined) return 1;
    if (part === other) continue;
    const order = i % 2 === 1 ? Number(part) - Number(other) : ALPHABET.compare(part, other);
    if (order) return order;
  }
  return a.text < b.text ? -1 : Number(a.text > b.text);
}

/** Puts version_2 before version_10, and lr_0.03 before lr_0.1. */
export const compareNames = (a: string, b: string): number => compareParsed(parsed(a), parsed(b));

/** A copy in the order of `compareNames()`. For long lists, since it parses each name once. */
export function sortedByName<T>(items: readonly T[], nameOf: (item: T) => string): T[] {
  return items
    .map((item) => ({ item, name: parsed(nameOf(item)) }))
    .sort((a, b) => compareParsed(a.name, b.name))
    .map(({ item }) => item);
}
