const ALPHABET = new Intl.Collator("en");
const NUMBER = /(\d+(?:\.\d+)?(?:e-\d+)?)/;

/** Puts version_2 before version_10, and lr_0.03 before lr_0.1. */
export function compareNames(a: string, b: string): number {
  // Text and numbers alternate, starting with text.
  const others = b.split(NUMBER);
  for (const [i, part] of a.split(NUMBER).entries()) {
    const other = others[i];
    if (other === undefined) return 1;
    const order = i % 2 === 1 ? Number(part) - Number(other) : ALPHABET.compare(part, other);
    if (order) return order;
  }
  return a < b ? -1 : Number(a > b);
}
