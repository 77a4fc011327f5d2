import { warn } from "../terminal.ts";
import { inspect } from "./inspect.ts";
import { parseOptions } from "./options.ts";
import { serve } from "./serve.ts";

/** A call without a command, which stands in for `tensorboard`. Returns the exit status. */
export async function launch(words: string[]): Promise<number> {
  const options = parseOptions(words);
  for (const note of options.notes) warn(note);
  if ("inspect" in options) return inspect(options.inspect);
  await serve(options.serve);
  return 0;
}
