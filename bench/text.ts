// Results as text, for the terminal and the report's tables.
import { type Change, compare } from './compare.js';
import type { FigureResult, Result, Verdict } from './results.js';
import type { Run } from './run-file.js';

export const { format: digits } = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });
const { format: percent } = new Intl.NumberFormat('en-US', { style: 'percent', maximumFractionDigits: 1 });

export const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

export function describeRun({ node, platform, cpu, cores, rounds, date }: Run): string {
  return `Node ${node}, ${platform}, ${cpu}, ${plural(cores, 'core')}, ${plural(rounds, 'round')}, ${date}`;
}

export function describeFigure(name: string, { unit, better }: FigureResult): string {
  return `${name} (${unit}${better ? `, ${better} is better` : ''})`;
}

export function describeVerdict({ target, best, value, status }: Verdict): string {
  const goal = 'under' in target ? `under ${target.under}` : `at least ${digits(target.atLeast)}×`;
  if (value === undefined) return `${status}: ${goal}`;
  return `${status}: ${digits(value)}${best ? `× ${best}` : ''}, target ${goal}`;
}

function describeChange(compared: Change | undefined): string {
  if (!compared) return '';
  const { change, noise, verdict } = compared;
  return `${change < 0 ? '' : '+'}${percent(change)}${noise === undefined ? '' : ` ±${percent(noise)}`}, ${verdict}`;
}

/** A heading, then a row for each contender. */
export function tabulate({ better, contenders }: FigureResult, earlier?: FigureResult): string[][] {
  const rows = Object.entries(contenders).map(([contender, standing]) => {
    const { median, min, max, ratio } = standing;
    const lead = contender === 'pilfer' || ratio === undefined ? '' : `${digits(ratio)}×`;
    const row = [contender, digits(median), `${digits(min)} to ${digits(max)}`, lead];
    const before = earlier?.contenders[contender];
    return before ? [...row, digits(before.median), describeChange(compare(better, before, standing))] : row;
  });
  return [['', 'median', 'spread', better ? "Pilfer's lead" : '', ...(earlier ? ['earlier', 'change'] : [])], ...rows];
}

function formatRow([contender, median, spread, lead, earlier = '', change = '']: string[]): string {
  const figures = median.padStart(11) + spread.padStart(26) + lead.padStart(15) + earlier.padStart(12);
  return `    ${contender.padEnd(20)}${figures}  ${change}`.trimEnd();
}

export function formatResult({ workload, workers, description, absent, figures }: Result, earlier?: Run): string {
  const before = earlier?.results.find((result) => result.workload === workload && result.workers === workers);
  return [
    `${workload}, ${plural(workers, 'worker')}: ${description}`,
    ...(earlier && !before ? ['  not in the earlier run'] : []),
    ...Object.entries(absent).map(([contender, reason]) => `  skipped ${contender}: ${reason}`),
    ...Object.entries(figures).flatMap(([name, figure]) => [
      `  ${describeFigure(name, figure)}`,
      ...tabulate(figure, before?.figures[name]).map(formatRow),
      ...figure.verdicts.map((verdict) => `    ${describeVerdict(verdict)}`),
    ]),
  ].join('\n');
}
