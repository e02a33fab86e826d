/** `node main.js [parks]`, a million by default. See docs/verification.md. */

import { cycle } from './cycles.js';

const SIZES = [1, 2, 3, 8];
const wanted = Number(process.argv[2] ?? 1e6);
if (!(wanted > 0)) throw new RangeError('The number of parks must be positive');

const seed = Date.now() | 0;
for (const workers of SIZES) {
  const { rounds, parks } = await cycle(workers, wanted / SIZES.length, seed);
  console.log(`${workers} workers: ${parks} parks in ${rounds} rounds, and no wake-up lost`);
}
