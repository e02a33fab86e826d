// Everything is built as nodes and never by joining markup, so a name is always text.
import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';

/** What is used of the DOM, whose own types would put a browser's globals in scope for the whole project. */
export interface Element {
  readonly outerHTML: string;
  setAttribute(name: string, value: string): void;
  append(...children: (Element | string)[]): void;
}

const { document } = parseHTML('<!doctype html><html></html>');

/** Blue and orange can be told apart with any common colour blindness. */
export const WIN = '#1f6fb5';
export const LOSS = '#d95f02';
export const MUTED = '#767676';

const FONT_PIXELS = 12;
/** Plot cannot measure text without a browser. */
const CHARACTER_PIXELS = 0.6 * FONT_PIXELS;

export const widthOf = (labels: string[]) =>
  Math.ceil(CHARACTER_PIXELS * Math.max(0, ...labels.map(({ length }) => length))) + 16;

export function element(tag: string, attributes: Record<string, string>, ...children: (Element | string)[]): Element {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export function plot(options: Plot.PlotOptions): Element {
  const style = { fontSize: `${FONT_PIXELS}px`, color: '#222', background: '#fff' };
  return Plot.plot({ document, style, ...options });
}

export function captioned(caption: string, chart: Element): Element {
  return element('figure', {}, element('figcaption', {}, caption), chart);
}
