import { MessageChannel } from 'node:worker_threads';
import { timed } from '../load.js';
import { onNative } from '../native/index.js';
import { RUNTIME, WORKERS } from '../settings.js';
import { type Outcome, sumBelow, verify, type Workload } from '../workload.js';
import { type Multithreading, withMultithreading } from './multithreading.js';

const CAPACITY = 1024;
const COUNT = 5_000_000;
/** The slow contenders send fewer, so that a sample takes seconds. */
const PORT_COUNT = 500_000;
const PEER_COUNT = 50_000;
/** `multithreading` 0.3 now and then gives a wrong sum under this load, so its first correct pass is the one timed. */
const PEER_TRIES = 10;

const asRate = (count: number, ms: number): Outcome => ({ sample: { rate: (1000 * count) / ms } });

async function measure(count: number, pass: (count: number) => Promise<number>, tries = 1): Promise<Outcome> {
  await pass(count);
  for (let left = tries - 1; ; left--) {
    let isCorrect = false;
    const ms = await timed(async () => {
      isCorrect = (await pass(count)) === sumBelow(count);
    });
    if (isCorrect) return asRate(count, ms);
    verify(left > 0);
  }
}

async function onWorkers(by: 'channel' | 'port'): Promise<Outcome> {
  if (WORKERS < 2) return { skipped: 'it needs two workers' };
  const { Channel, Runtime, sharedArray, transfer } = await import('pilfer');
  const { postAll, sendAll, sumAll, sumPosted } = await import('./coordination-tasks.js');
  await using runtime = new Runtime(RUNTIME);
  const byChannel = (absent: Int32Array, count: number) => {
    const channel = new Channel<number>(CAPACITY);
    return [runtime.spawn(sumAll, absent, channel, count), runtime.spawn(sendAll, absent, channel, count)] as const;
  };
  const byPort = (absent: Int32Array, count: number) => {
    const { port1, port2 } = new MessageChannel();
    return [
      runtime.spawn(sumPosted, absent, transfer(port1), count),
      runtime.spawn(postAll, absent, transfer(port2), count),
    ] as const;
  };
  return await measure(by === 'channel' ? COUNT : PORT_COUNT, async (count) => {
    const [sum] = await Promise.all((by === 'channel' ? byChannel : byPort)(sharedArray(Int32Array, [2]), count));
    return sum;
  });
}

function onMultithreading({ channel, move, spawn }: Multithreading): Promise<Outcome> {
  const pass = async (count: number) => {
    const [sender, receiver] = channel<number>(CAPACITY);
    const sending = spawn(move(sender, count), async (sender, count) => {
      for (let value = 0; value < count; value++) await sender.send(value);
    });
    const summing = spawn(move(receiver, count), async (receiver, count) => {
      let sum = 0;
      for (let left = count; left > 0; left--) {
        const result = await receiver.recv();
        if (result.ok) sum += result.value;
      }
      return sum;
    });
    const [result] = await Promise.all([summing.join(), sending.join()]);
    return result.ok ? result.value : Number.NaN;
  };
  return measure(PEER_COUNT, pass, PEER_TRIES);
}

const natives = Object.entries(onNative({ name: 'channel', size: COUNT, answer: sumBelow(COUNT) })).map(
  ([name, run]) => [
    name,
    async () => {
      const outcome = await run();
      return 'sample' in outcome ? asRate(COUNT, outcome.sample.time) : outcome;
    },
  ],
);

export const channel: Workload = {
  description: '5M integers from one worker to another through a 1,024-slot channel',
  figures: {
    rate: {
      unit: 'messages/s',
      better: 'higher',
      targets: [
        { versus: ['tokio'], atLeast: 1 },
        { versus: ['port'], atLeast: 5 },
        { versus: ['multithreading'], atLeast: 2 },
      ],
    },
  },
  contenders: {
    pilfer: () => onWorkers('channel'),
    port: () => onWorkers('port'),
    multithreading: withMultithreading(onMultithreading),
    ...Object.fromEntries(natives),
  },
};
