import { setTimeout } from 'node:timers';
import { codeOf } from '../errors.js';
import { addon } from '../poller/addon.js';
import { attempted } from './operation.js';

/** No event says when a descriptor comes free, and the listener stays readable meanwhile. A guess. */
const BACK_OFF_MS = 50;
const EXHAUSTION: readonly unknown[] = ['EMFILE', 'ENFILE', 'ENOBUFS', 'ENOMEM'];

export function acceptFrom(listener: number): number | undefined {
  return attempted(addon().accept(listener), 'accept');
}

export function isExhaustion(error: unknown): boolean {
  return EXHAUSTION.includes(codeOf(error));
}

export function backOff(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, BACK_OFF_MS));
}
