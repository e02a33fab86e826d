import test from 'ava';
import { cycle } from './cycles.js';

test('real workers lose no wake-up as they park', async (t) => {
  for (const workers of [1, 3]) await t.notThrowsAsync(cycle(workers, 1000, 1));
});
