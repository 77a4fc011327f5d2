// Turns Markdown from a log into elements that can neither run nor fetch anything.
import DOMPurify from "dompurify";
import { Marked } from "marked";

const TAGS = [
  ...["p", "br", "hr", "blockquote", "pre", "code", "a", "details", "summary"],
  ...["h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "dl", "dt", "dd"],
  ...["b", "strong", "i", "em", "u", "del", "ins", "sub", "sup", "kbd", "mark", "span", "div"],
  ...["table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td"],
];
const PLAIN_ATTRIBUTES = ["align", "colspan", "rowspan", "start"];
const LINK = /^(?:https?:\/\/|mailto:)/i;

const KEPT_ATTRIBUTE = new RegExp(
  `\\s(?:href|${PLAIN_ATTRIBUTES.join("|")})=(?:"[^"]*"|'[^']*'|\\w+)`,
  "gi",
);

/** Below the engine's page of text, so that a string which arrives in pieces is never formatted. */
const LONGEST_CHARACTERS = 99_000;
/** The parser may look ahead from each opening mark to the end of its paragraph. */
const MOST_LOOK_AHEAD = 20_000_000;
/** It parses the rest of a line again for each quote or list that the line opens. */
const DEEP_NESTING = /^[ \t]*(?:(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])[ \t]*){100}/m;

const escapeHtml = (text: string) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/**
 * Keeps the listed tags, bare of all but the listed attributes, and turns any other into text. So
 * tokens such as <unk> and <s> stay in sight, and no style reaches the browser's parser, which
 * would report it to the content security policy before the sanitiser could drop it.
 */
function withListedTagsOnly(html: string): string {
  return html.replace(
    /<(?:(\/?)([a-z][a-z1-6]*)([\s/][^<>]*)?>)?/gi,
    (whole, slash, name, rest) => {
      if (!TAGS.includes(name?.toLowerCase())) return escapeHtml(whole);
      return `<${slash}${name}${rest?.match(KEPT_ATTRIBUTE)?.join("") ?? ""}>`;
    },
  );
}

const parser = new Marked({
  breaks: true,
  renderer: {
    html: ({ text }) => withListedTagsOnly(text),
    // Text that follows a tag such as <pre> or <script> counts as escaped, though it is not.
    text: (token) => ("escaped" in token && token.escaped ? withListedTagsOnly(token.text) : false),
    image: ({ text, href }) =>
      `<code>${escapeHtml(`[image not loaded: ${text || href.slice(0, 200)}]`)}</code>`,
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
  },
});

function isTooCostly(text: string): boolean {
  if (text.length > LONGEST_CHARACTERS || DEEP_NESTING.test(text)) return true;
  let lookAhead = 0;
  // A row of a table is parsed by itself.
  for (const paragraph of text.split(/\n[\n|]/)) {
    lookAhead += paragraph.length * (paragraph.match(/[*~`[<(\\]|\b_/g)?.length ?? 0);
  }
  return lookAhead > MOST_LOOK_AHEAD;
}

/** Null for text that would take too long to parse, or that the parser gives up on. */
export function toSafeElement(markdown: string): HTMLElement | null {
  if (isTooCostly(markdown)) return null;
  let html: string;
  try {
    html = parser.parse(markdown, { async: false });
  } catch {
    return null;
  }
  const fragment = DOMPurify.sanitize(html, {
    ALLOWED_TAGS: TAGS,
    ALLOWED_ATTR: ["href", ...PLAIN_ATTRIBUTES],
    ADD_URI_SAFE_ATTR: PLAIN_ATTRIBUTES,
    ALLOWED_URI_REGEXP: LINK,
    ALLOW_ARIA_ATTR: false,
    ALLOW_DATA_ATTR: false,
    RETURN_DOM_FRAGMENT: true,
  });
  if (!fragment) return null;
  const element = document.createElement("div");
  element.append(fragment);
  for (const link of element.querySelectorAll<HTMLAnchorElement>("a[href]")) {
    link.target = "_blank";
    link.rel = "noopener noreferrer";
    link.title = link.href;
  }
  return element;
}
