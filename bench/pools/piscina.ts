import { Piscina } from 'piscina';
import { adapt, REQUIRED } from './piscina-like.js';
import type { Load, Start } from './pool.js';

const tuned: Record<Load, ConstructorParameters<typeof Piscina>[0]> = {
  short: { recordTiming: false, concurrentTasksPerWorker: 512 },
  large: { recordTiming: false },
  single: { recordTiming: false, atomics: 'disabled' },
  long: { recordTiming: false, concurrentTasksPerWorker: 2 },
  io: { recordTiming: false, concurrentTasksPerWorker: 32 },
};

export const bounce = (buffer: ArrayBuffer): unknown => Piscina.move(buffer);

export const start: Start = (load) =>
  adapt(new Piscina({ ...REQUIRED, ...(load && tuned[load]) }), import.meta.url, bounce);
