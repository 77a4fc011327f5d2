/** The class that colours NaN and the infinities, as in every view. */
export function toneOf(number: number | null | undefined): string {
  if (typeof number !== "number" || Number.isFinite(number)) return "";
  return Number.isNaN(number) ? "is-nan" : "is-inf";
}
