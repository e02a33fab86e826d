import type { FigureResult, Verdict } from './results.js';

const digits = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });

export function formatFigure(name: string, { unit, better, contenders, verdicts }: FigureResult): string {
  const rows = Object.entries(contenders).map(([contender, { median, min, max, ratio }]) =>
    formatRow(
      contender,
      digits.format(median),
      `${digits.format(min)} to ${digits.format(max)}`,
      contender === 'pilfer' || !better || Number.isNaN(ratio) ? '' : `${digits.format(ratio)}×`,
    ),
  );
  return [
    `  ${name} (${unit}${better ? `, ${better} is better` : ''})`,
    formatRow('', 'median', 'spread', "Pilfer's lead"),
    ...rows,
    ...verdicts.map((verdict) => `    ${formatVerdict(verdict)}`),
  ].join('\n');
}

function formatRow(contender: string, median: string, spread: string, ratio: string): string {
  return `    ${contender.padEnd(18)}${median.padStart(11)}${spread.padStart(26)}${ratio.padStart(15)}`.trimEnd();
}

function formatVerdict({ target, best, value, status }: Verdict): string {
  const goal = 'under' in target ? `under ${target.under}` : `at least ${Number(target.atLeast.toPrecision(3))}×`;
  if (value === undefined) return `${status}: ${goal}`;
  return `${status}: ${digits.format(value)}${best ? `× ${best}` : ''}, target ${goal}`;
}
