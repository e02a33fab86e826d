import { casesOf, type Group, SIZES } from '../features/sizes.js';
import { RUNTIME } from '../settings.js';
import type { Figure, Workload } from '../workload.js';

const TIME: Figure = { unit: 'µs', better: 'lower' };

function onPilfer(group: Group, isInTask: boolean): Workload['contenders'][string] {
  return async () => {
    const { configure, spawn } = await import('pilfer');
    const { measure } = await import('../features/with-pilfer.js');
    configure(RUNTIME);
    return { sample: await (isInTask ? spawn(measure, group) : measure.fn(group)) };
  };
}

function survey(group: Group): Workload {
  return {
    description: `one use of each feature for ${group}, on a small input and a large one`,
    figures: Object.fromEntries(casesOf(group).map(({ figure }) => [figure, TIME])),
    contenders: {
      pilfer: onPilfer(group, false),
      'pilfer-in-task': onPilfer(group, true),
      node: async () => ({ sample: await (await import('../features/with-node.js')).measure(group) }),
    },
  };
}

export const features = Object.fromEntries(
  (Object.keys(SIZES) as Group[]).map((group) => [`features-${group}`, survey(group)]),
);
