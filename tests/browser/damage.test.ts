// Notices, dying workers, hostile names and the content security policy, in the page.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { describeProblem } from "../../web/engine/problem.ts";
import { filesOf } from "../support/archives.mjs";
import { bundle, DATA, floats } from "../support/bundles.mjs";
import { expectLegend } from "../support/charts.mjs";
import { renamed } from "../support/damage.mjs";
import { curtTrace, makeDump } from "../support/dumps.mjs";
import { tensorloupe } from "../support/engine.mjs";
import { startLauncher } from "../support/launcher.mjs";
import { openView } from "../support/page.mjs";
import { EVENT_FILE, event, makeFolder, makeRuns } from "../support/records.mjs";
import { drop, SITE, untilState } from "../support/site.mjs";
import { graphEvent, node, traceEvent } from "../support/steps.mjs";
import {
  click,
  fileAddress,
  host,
  SINGLE_FILE,
  saveAsHtml,
  useVisits,
} from "../support/visits.mjs";

const visit = useVisits();
const point = (value) => event.scalar("loss", 0, value);
const notices = (page) => page.locator(".notice-list li");

async function dropped(folder, fragment = "") {
  const page = await visit((await host(SITE)).address + fragment);
  await drop(page, folder);
  await untilState(page, "ready");
  return page;
}

test("the page, standard error and diagnostics have the same notices", async () => {
  const { [DATA]: _, ...index } = bundle({ a: floats([1]) });
  const folder = makeFolder({
    [`a/${EVENT_FILE}`]: [point(1), Buffer.alloc(9), point(2), Buffer.alloc(9), point(3)],
    [`b/${EVENT_FILE}`]: point(1).subarray(0, 20),
    ...renamed(filesOf(makeDump({}, [curtTrace("lost", false)])), (path) => `dump/${path}`),
    ...index,
    "projector_config.pbtxt": 'embeddings { tensor_path: "gone.tsv" }',
    "broken/projector_config.pbtxt": "embeddings {",
    "weights.h5": "",
    "backup.zip": "",
  });
  const [page, { stderr, json }] = await Promise.all([
    dropped(folder),
    tensorloupe("inspect", folder, "--json"),
  ]);
  const lines = stderr.trimEnd().split("\n");
  expect(lines).toHaveLength(8);
  expect(json().diagnostics.map(describeProblem)).toEqual(lines);
  await expect
    .poll(async () => (await notices(page).allTextContents()).sort())
    .toEqual(lines.sort());
});

test("a worker that dies costs only the run that it was reading, until that is tried again", async () => {
  const page = await dropped(
    makeRuns({ a: point(1) }),
    "#max_reload_threads=1&reload_interval=0.2",
  );
  await expectLegend(page, "loss").toBe("a 1 1 1 1");
  await page.workers()[0].evaluate(() => {
    Blob.prototype.arrayBuffer = () =>
      new Promise(() => setTimeout(() => reportError(new Error("worn out"))));
  });
  await drop(page, makeFolder({ [`b/${EVENT_FILE}`]: point(2) }, "more"));
  await expect
    .poll(() => notices(page).allTextContents())
    .toEqual([expect.stringMatching(/^b: the worker.*worn out/)]);
  await drop(page, makeFolder({ [`c/${EVENT_FILE}`]: point(3) }, "last"));
  await expectLegend(page, "loss").toBe("logs/a 1 1 1 1 | last/c 3 3 3 1");
  await click(page, "1 notice");
  await click(page, "Try again");
  await expectLegend(page, "loss").toContain("more/b 2 2 2 1");
  await expect.poll(() => notices(page).count()).toBe(0);
});

// It would end a script, an attribute and an element, and has no slash, so that it can name a folder.
const HOSTILE = `"'><img data-made src=fetched onerror=alert(1)><!--<script>`;

function hostileFolder() {
  const op = { name: HOSTILE, device: HOSTILE, start: 0, duration: 5, outputs: [100] };
  const files = {
    [EVENT_FILE]: [
      event.scalar(`</script>${HOSTILE}`, 0, 1),
      graphEvent([node(HOSTILE, HOSTILE, [], { device: HOSTILE }), node("b", "Relu", [HOSTILE])]),
      traceEvent(HOSTILE, [op]),
    ],
    ...filesOf(makeDump({ [HOSTILE]: HOSTILE }, [curtTrace(HOSTILE, true)])),
    ...bundle({ [HOSTILE]: floats([1, 2]) }),
    "projector_config.pbtxt": `embeddings { tensor_name: ${JSON.stringify(HOSTILE)} tensor_path: "v.tsv" metadata_path: "m.tsv" }`,
    "v.tsv": "1\t2\n3\t5\n",
    "m.tsv": `name\t${HOSTILE}\na\t${HOSTILE}\nb\t${HOSTILE}\n`,
  };
  return makeFolder(renamed(files, (path) => `${HOSTILE}/${path}`));
}

async function savedBy(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, name)]);
  return readFileSync(await download.path(), "utf8");
}

test("names stay text in every view, in what the views save, and in a saved page", async () => {
  const page = await dropped(hostileFolder());
  await click(page, "Save as HTML");
  const boxes = page.getByRole("dialog").getByRole("checkbox");
  await boxes.first().waitFor();
  for (const box of await boxes.all()) await box.check();
  expect(await page.locator("[data-made]").count()).toBe(0);
  const saved = await visit(fileAddress(await saveAsHtml(page)));
  const requests = [];
  saved.on(
    "request",
    (request) => /^(blob|data):/.test(request.url()) || requests.push(request.url()),
  );
  await untilState(saved, "ready");
  const shown = {
    Overview: saved.getByRole("tabpanel", { name: "Overview" }),
    Scalars: saved.locator(".card, .scalar-legend"),
    Debugger: saved.getByRole("region", { name: "Verdict" }),
    Checkpoints: saved.getByRole("grid", { name: "Object tree" }),
    Projector: saved.locator(".projection"),
    Memory: saved.getByRole("grid", { name: "Tensors alive" }),
    Graph: saved.locator(".graph-box"),
  };
  for (const [view, part] of Object.entries(shown)) {
    await openView(saved, view);
    await expect
      .poll(async () => `${await part.allTextContents()}`, view)
      .toContain("><img data-made");
    expect(await saved.locator("[data-made]").count(), view).toBe(0);
    if (view !== "Memory") continue;
    const { traceEvents } = JSON.parse(await savedBy(saved, "Save trace"));
    expect(traceEvents.find(({ ph }) => ph === "X").name).toBe(HOSTILE);
  }
  const svg = await savedBy(saved, "Save as SVG");
  const parsed = await saved.evaluate((text) => {
    const root = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    return [
      root.querySelectorAll("parsererror, img, script, [data-made]").length,
      root.textContent,
    ];
  }, svg);
  expect(parsed).toEqual([0, expect.stringContaining("><img data-made")]);
  expect(requests).toEqual([]);
});

const BUILDS = {
  "the site": async () => (await host(SITE)).address,
  "the single file": () => SINGLE_FILE,
  async "a published site"() {
    const out = makeFolder({}, "site");
    await tensorloupe("publish", makeRuns({ run: point(1) }), "--out", out);
    return (await host(out, { ranges: true })).address;
  },
  "a launched page": async () =>
    (await startLauncher(["--logdir", makeRuns({ run: point(1) })])).address,
  "a saved page": async () =>
    fileAddress(await saveAsHtml(await dropped(makeRuns({ run: point(1) })))),
};

test.each(Object.keys(BUILDS))(
  "%s would stop markup that got in, and any request elsewhere",
  async (build) => {
    const elsewhere = await host(makeFolder({ x: "" }), { cors: true });
    const page = await visit(await BUILDS[build]());
    page.context().removeAllListeners("console"); // Here the policy is meant to complain.
    await page.evaluate((address) => {
      const { body } = document;
      window.blocked = new Set();
      addEventListener("securitypolicyviolation", (event) =>
        window.blocked.add(event.effectiveDirective),
      );
      body.append(Object.assign(document.createElement("script"), { text: "window.ran = true" }));
      body.insertAdjacentHTML(
        "beforeend",
        `<img src="${address}" onerror="window.ran = true"><p style="color: red"></p>
       <link rel="stylesheet" href="${address}"><iframe src="${address}"></iframe>`,
      );
      fetch(address).catch(() => {});
    }, `${elsewhere.address}x`);
    await expect
      .poll(() => page.evaluate(() => [...window.blocked].sort().join(" ")))
      .toBe(
        "connect-src frame-src img-src script-src-attr script-src-elem style-src-attr style-src-elem",
      );
    expect([await page.evaluate(() => window.ran), elsewhere.requests]).toEqual([undefined, []]);
  },
);
