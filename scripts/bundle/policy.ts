// Content security policies. Whatever a log or a dump holds, the page reaches nothing but itself.
import { createHash } from "node:crypto";

const EVERYWHERE = [
  "default-src 'none'",
  "media-src blob:",
  "base-uri 'none'",
  "form-action 'none'",
];

export const SITE_POLICY = [
  ...EVERYWHERE,
  "script-src 'self' 'wasm-unsafe-eval'",
  "worker-src 'self'",
  "connect-src 'self'",
  "manifest-src 'self'",
  "style-src 'self'",
  "img-src 'self' blob:",
].join("; ");

export const sha256 = (content: string | Uint8Array, encoding: "base64" | "hex"): string =>
  createHash("sha256").update(content).digest(encoding);

/** Allows these two texts, and no request at all. */
export function singleFilePolicy(script: string, style: string): string {
  return [
    ...EVERYWHERE,
    `script-src 'sha256-${sha256(script, "base64")}' 'wasm-unsafe-eval'`,
    "worker-src blob:",
    `style-src 'sha256-${sha256(style, "base64")}'`,
    "img-src blob: data:",
  ].join("; ");
}
