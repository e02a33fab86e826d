import * as Plot from '@observablehq/plot';
import { isPeer, NATIVES } from '../contenders.js';
import { bestOf, lead } from '../results.js';
import { digits } from '../text.js';
import { type Element, LOSS, MUTED, plot, WIN, widthOf } from './dom.js';
import { type Entry, headlineOf, lastOfEach } from './entries.js';

const ROW_PIXELS = 20;
const BARS_PIXELS = 600;
/** The room at each end of the axis for the bars' labels, as a share of the bars' span. */
const LABEL_SHARE = 0.23;
const FACTORS = [3, 10, 30, 100, 1000];

interface Bar {
  label: string;
  ratio: number;
  /** Pilfer's worst sample against the peer's best, and the reverse. */
  low: number;
  high: number;
}

/** Picks groups of contenders. The best of each group gets a bar. */
type Rivals = (peers: string[]) => string[][];

export const bestInJavaScript: Rivals = (peers) => [peers.filter((peer) => !NATIVES.includes(peer))];
export const eachNative: Rivals = () => NATIVES.map((peer) => [peer]);

function barsOf(entry: Entry, rivals: Rivals): (Bar & { key: unknown })[] {
  const headline = headlineOf(entry);
  if (!headline) return [];
  const [name, { better, contenders }] = headline;
  const what = ['rate', 'time'].includes(name) ? entry.label : `${entry.label} (${name})`;
  return rivals(Object.keys(contenders).filter(isPeer)).flatMap((group, index) => {
    const best = bestOf(contenders, group);
    if (!best || !contenders.pilfer) return [];
    const { pilfer, [best.name]: peer } = contenders;
    const ends = [lead(better, pilfer.min, peer.max), lead(better, pilfer.max, peer.min)].map(
      (end) => end ?? best.ratio,
    );
    const [low, high] = [Math.min(...ends), Math.max(...ends)];
    return { key: [entry.label, index], label: `${what} vs ${best.name}`, ratio: best.ratio, low, high };
  });
}

/** A win and a loss of the same factor are bars of the same length, and are worded alike. */
export function ratioChart(entries: Entry[], rivals: Rivals): Element[] {
  const bars = lastOfEach(
    entries.flatMap((entry) => barsOf(entry, rivals)),
    ({ key }) => key,
  ).sort((a, b) => b.ratio - a.ratio);
  if (bars.length === 0) return [];
  const labels = bars.map(({ label }) => label);
  const least = Math.min(1 / 2, ...bars.map(({ low }) => low));
  const most = Math.max(2, ...bars.map(({ high }) => high));
  const room = (most / least) ** LABEL_SHARE;
  const ticks = [1, ...FACTORS, ...FACTORS.map((tick) => 1 / tick)].filter(
    (tick) => tick > least / room && tick < most * room,
  );
  const factor = (ratio: number) => `${digits(Math.max(ratio, 1 / ratio))}×`;
  const [wins, losses] = [bars.filter(({ ratio }) => ratio >= 1), bars.filter(({ ratio }) => ratio < 1)];
  const chart = plot({
    ariaLabel: "Pilfer's lead over its peers",
    width: widthOf(labels) + BARS_PIXELS,
    height: ROW_PIXELS * bars.length + 56,
    marginLeft: widthOf(labels),
    marginTop: 48,
    marginBottom: 8,
    x: {
      type: 'log',
      domain: [least / room, most * room],
    },
    y: { domain: labels, label: null, tickSize: 0, padding: 0.25 },
    marks: [
      Plot.gridX(ticks),
      Plot.axisX(ticks, { anchor: 'top', text: factor, label: null }),
      Plot.text(['← peer better'], { x: () => 1, frameAnchor: 'top', textAnchor: 'end', dx: -8, dy: -40, fill: LOSS }),
      Plot.text(['Pilfer better →'], {
        x: () => 1,
        frameAnchor: 'top',
        textAnchor: 'start',
        dx: 8,
        dy: -40,
        fill: WIN,
      }),
      Plot.barX(bars, { y: 'label', x1: 1, x2: 'ratio', fill: ({ ratio }) => (ratio >= 1 ? WIN : LOSS) }),
      Plot.ruleY(bars, { y: 'label', x1: 'low', x2: 'high' }),
      Plot.ruleX([1], { stroke: MUTED }),
      Plot.text(wins, {
        y: 'label',
        x: 'high',
        text: (bar) => `${factor(bar.ratio)} better`,
        textAnchor: 'start',
        dx: 5,
      }),
      Plot.text(losses, {
        y: 'label',
        x: 'low',
        text: (bar) => `${factor(bar.ratio)} worse`,
        textAnchor: 'end',
        dx: -5,
      }),
    ],
  });
  return [chart];
}

/** An SVG file with a bar for the best JavaScript peer, Tokio and Go in each workload. */
export function standaloneRatios(entries: Entry[]): string {
  const [chart] = ratioChart(entries, (peers) => [...bestInJavaScript(peers), ...eachNative(peers)]);
  if (!chart) throw new Error('There is nothing to chart: no workload was measured beside a peer');
  chart.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  return chart.outerHTML;
}
