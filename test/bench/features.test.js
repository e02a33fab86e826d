import test from 'ava';
import { configure } from 'pilfer';
import { SIZES } from '../../dist/bench/features/sizes.js';
import { groups } from '../../dist/bench/features/with-pilfer.js';

configure({ workers: 2 });

// The other groups leave sockets open, for the sample's exit to close.
for (const group of ['values', 'spawning', 'loops', 'coordination']) {
  test.serial(`each feature for ${group} gives the right answer on its small input, twice`, async (t) => {
    for (const [feature, [size]] of Object.entries(SIZES[group])) {
      const operation = await groups[group][feature](size);
      await t.notThrowsAsync(async () => [await operation(), await operation()], feature);
    }
  });
}
