// What a browser without the token gets. It holds nothing of the request, the logs or the flags.
import { createHash } from "node:crypto";
import { TOKEN_VARIABLE, type TokenNeeded } from "./access.ts";
import { type Exchange, send } from "./http.ts";

/** The colours are those of web/app/theme.css. */
const STYLE = `
  :root { color-scheme: light dark; --page: #fff; --text: #1c2129; --muted: #5d6675;
    --line: #cfd4dd; --accent: #1f5fd6; --error: #c9252d }
  @media (prefers-color-scheme: dark) {
    :root { --page: #15181e; --text: #dfe3ea; --muted: #98a1b1;
      --line: #3a414e; --accent: #78a9ff; --error: #ff8389 }
  }
  body { max-width: 520px; margin: 18vh auto 0; padding: 0 20px; color: var(--text);
    background: var(--page); font: 14px/1.5 Inter, system-ui, sans-serif }
  h1 { font-size: 22px; font-weight: 650 }
  code { font: 13px ui-monospace, Menlo, Consolas, monospace }
  form { display: flex; gap: 8px; margin: 18px 0 }
  input, button { box-sizing: border-box; height: 34px; padding: 0 12px; font: inherit;
    border: 1px solid var(--line); border-radius: 6px }
  input { flex: 1; min-width: 0; color: inherit; background: none }
  button { color: var(--page); background: var(--accent); border: 0; cursor: pointer }
  ul { padding-left: 18px; color: var(--muted); font-size: 13px }
  [role=alert] { color: var(--error) }`;

const POLICY = [
  "default-src 'none'",
  `style-src 'sha256-${createHash("sha256").update(STYLE).digest("base64")}'`,
  "form-action 'self'",
  "base-uri 'none'",
].join("; ");

const WRONG_TOKEN =
  '<p role="alert">That is not the token of this launcher. It makes a new one at each start.</p>';

/** The form has no action, so it keeps the path that the browser sees, and the view after the #. */
export function sendTokenPage(exchange: Exchange, { status, wasWrong }: TokenNeeded): void {
  const page = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Tensorloupe needs its token</title>
<style>${STYLE}</style>
<main>
  <h1>Tensorloupe needs its token</h1>
  <p>These logs are shown only to whoever started <code>tensorloupe</code>. It printed an address
    that ends in <code>?token=…</code> as it started. Paste that address, or the token, here.</p>
  ${wasWrong ? WRONG_TOKEN : ""}
  <form>
    <input name="token" aria-label="Token" placeholder="Token" autocomplete="off"
      spellcheck="false" required autofocus>
    <button>Open</button>
  </form>
  <ul>
    <li>In a notebook, run the cell again.</li>
    <li>If the address is lost, start <code>tensorloupe</code> again. To choose a token that stays
      the same, set <code>${TOKEN_VARIABLE}</code> in its environment.</li>
    <li>A cookie keeps the token. If this page comes back, allow cookies for this site, and open
      it in a tab of its own.</li>
  </ul>
</main>
</html>
`;
  const headers = { "Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": POLICY };
  send(exchange, status, headers, page);
}
