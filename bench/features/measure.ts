import { rate } from '../load.js';
import type { Sample } from '../workload.js';
import { casesOf, type Features, type Group } from './sizes.js';

const TIMES = { warmUpMs: 500, measuredMs: 150 };

/** The mean microseconds of each case that `features` has. They share a process, as a program's features do. */
export async function measureGroup<Name extends Group>(
  group: Name,
  features: Partial<Features<Name>>,
): Promise<Sample> {
  const sample: Sample = {};
  for (const { feature, size, figure } of casesOf(group)) {
    const operation = await features[feature as keyof Features<Name>]?.(size);
    if (operation === undefined) continue;
    const repeat = async (count: number) => {
      for (let left = count; left > 0; left--) await operation();
    };
    // The first use starts threads, and would leave no time for warming up.
    await operation();
    sample[figure] = 1e6 / (await rate(repeat, 1, TIMES));
  }
  return sample;
}
