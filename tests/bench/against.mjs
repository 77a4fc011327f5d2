// The same loads in this build and in another, by turns: npm run bench -- --against OTHER/dist
import { join } from "node:path";
import { serveFolder } from "../support/static-host.mjs";
import { CLI, timeProgram } from "./command.mjs";
import { duration, medians, shareRow } from "./figures.mjs";
import { dumpFolder, eventsFolder, inCache } from "./inputs.mjs";
import { IMAGES, SCALARS } from "./loading.mjs";
import { timePage } from "./page.mjs";

export async function* against({ data, site, rounds }, otherDist) {
  const other = await serveFolder(join(otherDist, "site"));
  const loads = [
    ...[...Object.values(SCALARS), IMAGES].map(([work, options]) => [
      work,
      eventsFolder(data, options),
    ]),
    ["1M traces", dumpFolder(data)],
  ];
  const compare = async (work, time, ours, theirs) => {
    const figures = await medians(
      rounds,
      async () => ({ ours: await time(ours) }),
      async () => ({ theirs: await time(theirs) }),
    );
    return shareRow(work, [figures.ours, figures.theirs], duration, "the other,", 1);
  };
  for (const [work, folder] of loads) {
    inCache(folder);
    const inPage = async (served) => (await timePage(served, folder)).load;
    const inCommand = (cli) => timeProgram(process.execPath, [cli, "inspect", folder]).ms;
    yield await compare(work, inPage, site, other);
    yield await compare("… in `inspect`", inCommand, CLI, join(otherDist, "node/cli.js"));
  }
  other.close();
}
