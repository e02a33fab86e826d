import { readdirSync, readFileSync } from 'node:fs';
import { marked } from 'marked';
import { inCheckout } from '../adoption/helpers.js';

/** As GitHub makes them. */
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replaceAll(/[^\p{L}\p{N}_ -]/gu, '')
    .replaceAll(' ', '-');

/** The tokens of one type, at any depth. */
export function find(tokens, type) {
  const found = [];
  marked.walkTokens(tokens, (token) => token.type === type && found.push(token));
  return found;
}

/** The words that are set as code, inline or in a block. */
export function namesIn(tokens) {
  const code = [...find(tokens, 'codespan'), ...find(tokens, 'code')];
  return new Set(code.flatMap(({ raw }) => raw.match(/\w+/g) ?? []));
}

class Page {
  constructor(path) {
    this.path = path;
    this.text = readFileSync(inCheckout(path), 'utf8').replaceAll('\r\n', '\n');
    this.tokens = marked.lexer(this.text);
  }

  /** What stands under a heading, if there is one with that anchor. With no anchor, the whole page. */
  section(anchor) {
    if (anchor === undefined) return this.tokens;
    const start = this.tokens.findIndex(({ type, text }) => type === 'heading' && anchorOf(text) === anchor);
    if (start === -1) return undefined;
    const end = this.tokens.findIndex(({ depth }, index) => index > start && depth <= this.tokens[start].depth);
    return this.tokens.slice(start, end === -1 ? undefined : end);
  }
}

const paths = [...readdirSync(inCheckout('.')), ...readdirSync(inCheckout('docs')).map((name) => `docs/${name}`)];

export const pages = paths.filter((path) => path.endsWith('.md')).map((path) => new Page(path));
export const pageAt = (path) => pages.find((page) => page.path === path);
