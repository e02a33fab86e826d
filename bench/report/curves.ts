// Charts with a line for each contender.
import * as Plot from '@observablehq/plot';
import { ONE_WORKER } from '../contenders.js';
import { type FigureResult, lead, type Standing } from '../results.js';
import { digits } from '../text.js';
import { captioned, type Element, element, MUTED, plot } from './dom.js';
import { contendersOf, type Entry, headlineOf, lastOfEach, unique } from './entries.js';

const COLOURS = [
  '#1f6fb5',
  '#d95f02',
  '#1b9e77',
  '#7570b3',
  '#e7298a',
  '#66a61e',
  '#e6ab02',
  '#a6761d',
  '#17becf',
  '#222',
];

const DASHED = { stroke: MUTED, strokeDasharray: '4 3' };

interface Point {
  contender: string;
  x: number;
  y: number;
  min?: number;
  max?: number;
}

/** A contender has one colour throughout `charts`. */
function lineCharts(charts: { caption: string; points: Point[]; options: Plot.PlotOptions }[]): Element[] {
  const everyone = unique(charts.flatMap(({ points }) => points.map(({ contender }) => contender)));
  const colourOf = ({ contender }: Pick<Point, 'contender'>) => COLOURS[everyone.indexOf(contender) % COLOURS.length];
  const key = (contender: string) =>
    element('span', {}, element('i', { style: `background: ${colourOf({ contender })}` }), contender);
  return charts.map(({ caption, points, options }) => {
    const marks = [
      ...(options.marks ?? []),
      Plot.ruleX(points, { x: 'x', y1: 'min', y2: 'max', stroke: colourOf }),
      Plot.line(points, { x: 'x', y: 'y', z: 'contender', stroke: colourOf, sort: 'x' }),
      Plot.dot(points, { x: 'x', y: 'y', fill: colourOf, title: ({ contender, y }) => `${contender}: ${digits(y)}` }),
    ];
    const figure = captioned(caption, plot({ marginTop: 28, marginBottom: 42, marginLeft: 48, ...options, marks }));
    figure.append(element('p', { class: 'legend' }, ...unique(points.map(({ contender }) => contender)).map(key)));
    return figure;
  });
}

/** The entries that have figures with a place on the axis, with those figures as points. */
function curvesAlong(entries: Entry[], axis: 'percentile' | 'taskMicroseconds') {
  return entries.flatMap((entry) => {
    const figures = Object.values(entry.figures).filter((figure) => figure[axis] !== undefined);
    const pointsOf = (figure: FigureResult) =>
      Object.entries(figure.contenders).map(
        ([contender, { median, min, max }]): Point => ({ contender, x: figure[axis] as number, y: median, min, max }),
      );
    const points = figures.flatMap(pointsOf);
    const ticks = unique(points.map(({ x }) => x));
    return points.length === 0 ? [] : { caption: `${entry.label}: ${entry.description}`, points, ticks, ...figures[0] };
  });
}

export function efficiencyCharts(entries: Entry[]): Element[] {
  return lineCharts(
    curvesAlong(entries, 'taskMicroseconds').map(({ caption, points, ticks, unit }) => ({
      caption,
      points,
      options: {
        width: 860,
        height: 360,
        x: { type: 'log', inset: 12 },
        y: { zero: true, grid: true, label: unit },
        marks: [Plot.axisX(ticks, { text: digits, label: 'µs a task' }), Plot.ruleY([50, 100], DASHED)],
      },
    })),
  );
}

export function latencyCharts(entries: Entry[]): Element[] {
  return lineCharts(
    curvesAlong(entries, 'percentile').map(({ caption, points, unit }) => ({
      caption,
      points,
      options: {
        width: 480,
        height: 300,
        x: { type: 'point', tickFormat: (percent) => `p${percent}`, label: null },
        y: { type: 'log', grid: true, inset: 8, label: unit },
      },
    })),
  );
}

/** Each contender's speed-up over itself with one worker, from the same run. */
function speedUps(entry: Entry, entries: Entry[]): Point[] {
  const headline = headlineOf(entry);
  if (!headline || entry.workers === 1) return [];
  const [name, { better, contenders }] = headline;
  const single = entries.find(
    ({ run, series, workers }) => run === entry.run && series === entry.series && workers === 1,
  );
  const bases: Record<string, Standing | undefined> = { ...single?.figures[name]?.contenders };
  bases.pilfer = contenders[ONE_WORKER] ?? bases.pilfer;
  return contendersOf(entry).flatMap((contender) => {
    const [base, standing] = [bases[contender], contenders[contender]];
    const y = contender !== 'ideal' && base && standing && lead(better, standing.median, base.median);
    return y
      ? [
          { contender, x: 1, y: 1 },
          { contender, x: entry.workers, y },
        ]
      : [];
  });
}

export function scalingCharts(entries: Entry[]): Element[] {
  const charts = unique(entries.map(({ series }) => series)).flatMap((caption) => {
    const all = entries.filter(({ series }) => series === caption).flatMap((entry) => speedUps(entry, entries));
    const points = lastOfEach(all, ({ contender, x }) => [contender, x]);
    if (points.length === 0) return [];
    const ticks = unique(points.map(({ x }) => x));
    const labelled = points.filter(({ contender, x }) => contender === 'pilfer' && x === Math.max(...ticks));
    const options: Plot.PlotOptions = {
      width: 240,
      height: 210,
      marginRight: 56,
      x: { ticks, tickFormat: digits, label: 'workers' },
      y: { zero: true, grid: true, ticks: 4, label: 'speed-up' },
      marks: [
        Plot.line(ticks, { x: Plot.identity, y: Plot.identity, ...DASHED }),
        Plot.text(labelled, { x: 'x', y: 'y', text: ({ y }) => `${digits(y)}×`, textAnchor: 'start', dx: 7 }),
      ],
    };
    return { caption, points, options };
  });
  return lineCharts(charts);
}
