import { type Options, Tinypool } from 'tinypool';
import { adapt, REQUIRED } from './piscina-like.js';
import type { Load, Start } from './pool.js';

const tuned: Record<Load, Options> = {
  short: { concurrentTasksPerWorker: 512 },
  large: {},
  single: {},
  long: { concurrentTasksPerWorker: 2 },
  io: { concurrentTasksPerWorker: 16 },
};

export const bounce = (buffer: ArrayBuffer): unknown => Tinypool.move(buffer);

export const start: Start = (load) =>
  adapt(new Tinypool({ ...REQUIRED, ...(load && tuned[load]) }), import.meta.url, bounce);
