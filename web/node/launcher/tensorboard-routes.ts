// The routes of TensorBoard that scripts, health checks and old bookmarks rely on.
import type { UnitTrainings } from "#api";
import { inOrderOfStart, type Log, logsOf } from "../../engine/joining/logs.ts";
import { type Exchange, send, sendJson } from "./http.ts";
import type { ServeOptions } from "./options.ts";
import { pluginsListing } from "./plugins-listing.ts";
import { scalarTags, sendScalars } from "./scalar-routes.ts";
import type { ServedFolder } from "./served-folder.ts";

const DEFAULT_INTERVAL_S = 5;

export const OLD_PAGES = ["/events", "/images", "/audio", "/graphs", "/histograms"];

/** TensorBoard's runs, by the time of their first event, those without one last, and then by name. */
async function runsOf(folder: ServedFolder, { roots, launch }: ServeOptions): Promise<Log[]> {
  const interval = launch.reload_interval ?? DEFAULT_INTERVAL_S;
  await folder.refresh(interval > 0 ? interval : Number.POSITIVE_INFINITY);
  const trainings = folder.states
    .filter(({ unit }) => unit.plan.kind === "run")
    .map(({ unit, summary }) => ({ unit, summary: summary as UnitTrainings }));
  return logsOf(trainings)
    .filter(({ is_text }) => !is_text)
    .map((log) =>
      roots.some(({ name }) => name === log.name) ? { ...log, name: `${log.name}/.` } : log,
    )
    .sort(inOrderOfStart);
}

export function tensorboardRoutes(folder: ServedFolder, options: ServeOptions) {
  const { location, prefix, launch } = options;
  const window_title = launch.window_title ?? "";
  const runs = () => runsOf(folder, options);
  const documents: Record<string, () => unknown> = {
    "/data/runs": async () => (await runs()).map(({ name }) => name),
    "/data/plugins_listing": async () => pluginsListing(await runs(), folder.states),
    "/data/plugin/scalars/tags": async () => scalarTags(await runs()),
    "/data/environment": () => ({ data_location: location, window_title }),
    "/data/logdir": () => ({ logdir: location }),
    "/data/window_properties": () => ({ window_title }),
    "/data/experiments": () => [],
    "/data/experiment_runs": () => [],
  };
  const routes = new Map<string, (exchange: Exchange) => Promise<void>>();
  for (const [path, make] of Object.entries(documents)) {
    routes.set(path, async (exchange) => sendJson(exchange, await make()));
  }
  routes.set("/data/plugin/scalars/scalars", async (exchange) =>
    sendScalars(exchange, await runs(), launch.purge ?? true),
  );
  for (const path of ["", ...OLD_PAGES]) {
    routes.set(path, async (exchange) => {
      const query = /\?.*/.exec(exchange.request.url ?? "")?.[0] ?? "";
      // Behind a proxy that strips its prefix, an absolute path would take the token to another server.
      const isRelative = path !== "" && new URLSearchParams(query).has("token");
      send(exchange, 302, { Location: `${isRelative ? "." : prefix}/${query}` });
    });
  }
  return routes;
}
