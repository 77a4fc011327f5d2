// Usage: node tests/screenshot.mjs FILE
import { launchChromium, serveSite } from "./support/site.mjs";

const [site, browser] = await Promise.all([serveSite(), launchChromium()]);
const page = await browser.newPage({ viewport: { width: 1280, height: 760 } });
await page.goto(site.address);
await page.getByRole("button", { name: "Try an example" }).click();
await page.getByRole("region", { name: "Source" }).locator(".source-excerpt").waitFor();
await page.getByRole("row", { selected: true }).waitFor();
await page.mouse.move(0, 0);
await page.screenshot({ path: process.argv[2] });
await browser.close();
site.close();
