/**
 * Computes pi on every core, as the area under 4 / (1 + x²) from 0 to 1.
 *
 *     node dist/examples/pi.js [strips]
 */

import { main, parallel, task } from 'pilfer';

const area = task(import.meta, (lo: number, hi: number, strips: number): number => {
  let heights = 0;
  for (let strip = lo; strip < hi; strip++) {
    const x = (strip + 0.5) / strips;
    heights += 4 / (1 + x * x);
  }
  return heights / strips;
});

main(async () => {
  const strips = Number(process.argv[2] ?? 1e9);
  if (!Number.isSafeInteger(strips) || strips < 1) throw 'Usage: pi [strips], a whole number of at least 1';

  const areas = await parallel.range(0, strips, area, strips);
  const pi = areas.reduce((sum, piece) => sum + piece);
  console.log(`pi ≈ ${pi.toFixed(12)}, from ${strips} strips in ${areas.length} pieces`);
});
