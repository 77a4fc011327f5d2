const MOST_LETTERS = 100;

/**
 * A long name without its parameters, which for a kernel run to kilobytes. Of the templates it keeps
 * the start, since that is all that tells one elementwise kernel from another.
 */
export function shortOp(name: string): string {
  const isKernel = name.length > 60 && /^void |^[\w:]+</.test(name);
  const short = isKernel
    ? name
        .replace(/^void |at::native::|\(anonymous namespace\)::/g, "")
        .replace(/(?<=[\w>])\(.*/s, "")
    : name;
  return short.length > MOST_LETTERS ? `${short.slice(0, MOST_LETTERS - 1)}…` : short;
}
