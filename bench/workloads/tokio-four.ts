// The four scheduler benchmarks that Tokio keeps for itself.
import { onNative } from '../native/index.js';
import { sumBelow, type Workload } from '../workload.js';
import { calling, onPilfer, type Program } from './fork-join.js';

const load = () => import('./tokio-four-tasks.js');

function besideNatives(description: string, program: Program): Workload {
  return {
    description,
    figures: { time: { unit: 'ms', better: 'lower' } },
    contenders: { pilfer: onPilfer(program), ...onNative(program) },
  };
}

export const spawnMany = besideNatives('10,000 empty tasks spawned from outside', {
  name: 'spawn-many',
  size: 10_000,
  answer: sumBelow(10_000),
  prepare: calling(load, ({ identity, sumOf }, runtime, count) =>
    sumOf(count, (index) => runtime.spawn(identity, index)),
  ),
});

export const pingPong = besideNatives('1,000 pairs of tasks, each pair passing one message each way on new channels', {
  name: 'ping-pong',
  size: 1000,
  answer: sumBelow(1000),
  prepare: calling(load, ({ pairs }, runtime, count) => runtime.spawn(pairs, count)),
});

export const yieldMany = besideNatives('200 tasks that each yield 1,000 times', {
  name: 'yield-many',
  size: 200,
  answer: 200 * 1000,
  prepare: calling(load, ({ yielder, sumOf }, runtime, count) => sumOf(count, () => runtime.spawn(yielder))),
});

export const chainedSpawn = besideNatives('1,000 tasks, each spawned by the one before', {
  name: 'chained-spawn',
  size: 1000,
  answer: 1000,
  prepare: calling(load, ({ link }, runtime, length) => runtime.spawn(link, length, 0)),
});
