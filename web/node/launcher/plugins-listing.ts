// /data/plugins_listing, from which scripts learn that the server is up and which kinds of data it has.
import type { UnitState } from "../../engine/catalog.ts";
import type { Log } from "../../engine/joining/logs.ts";

/**
 * `element` is the name of its dashboard in TensorBoard's page. `reads` are the plugins of the
 * summaries, or the kinds of unit, that enable it: by default its own name.
 */
type Plugin = { tab?: string; element?: string; reads?: string[]; disablesReload?: true };

const PLUGINS: Record<string, Plugin> = {
  timeseries: { tab: "Time Series", reads: ["scalars", "histograms", "images"] },
  scalars: { element: "tf-scalar-dashboard" },
  custom_scalars: { tab: "Custom Scalars", element: "tf-custom-scalar-dashboard" },
  images: { element: "tf-image-dashboard" },
  audio: { element: "tf-audio-dashboard" },
  "debugger-v2": { tab: "Debugger V2" },
  graphs: { element: "tf-graph-dashboard", disablesReload: true },
  distributions: { element: "tf-distribution-dashboard", reads: ["histograms"] },
  histograms: { element: "tf-histogram-dashboard" },
  text: { element: "tf-text-dashboard" },
  pr_curves: { tab: "PR Curves", element: "tf-pr-curve-dashboard" },
  profile_redirect: { tab: "Profile", element: "tf-profile-redirect-dashboard" },
  hparams: { element: "tf-hparams-dashboard" },
  mesh: { element: "mesh-dashboard" },
  wit_redirect: { tab: "What-If Tool", element: "tf-wit-redirect-dashboard" },
  projector: { disablesReload: true },
};

function loadingMechanism(name: string, { element }: Plugin) {
  if (name === "projector")
    return { type: "IFRAME", module_path: "/data/plugin/projector/index.js" };
  return element ? { type: "CUSTOM_ELEMENT", element_name: element } : { type: "NG_COMPONENT" };
}

export async function pluginsListing(runs: Log[], states: UnitState[]) {
  const present = new Set<string>(states.map(({ unit }) => unit.plan.kind));
  for (const { unit } of runs) {
    const { tags, has_graph, traced_steps } = await unit.ask("run.summary", {});
    for (const { plugin } of tags) present.add(plugin.startsWith("graph_") ? "graphs" : plugin);
    if (has_graph || traced_steps > 0) present.add("graphs");
  }
  const entries = Object.entries(PLUGINS).map(([name, plugin]) => [
    name,
    {
      disable_reload: plugin.disablesReload ?? false,
      enabled: (plugin.reads ?? [name]).some((source) => present.has(source)),
      remove_dom: false,
      tab_name: plugin.tab ?? name,
      loading_mechanism: loadingMechanism(name, plugin),
    },
  ]);
  return Object.fromEntries(entries);
}
