import { clearTimeout, setTimeout } from 'node:timers';

/** A longer timer would fire at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** Settles as `work` does, or resolves after `ms` if that is sooner. `ms` may be `Infinity`. */
export async function within(ms: number, work: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await new Promise((resolve, reject) => {
    if (ms !== Infinity) timer = setTimeout(resolve, ms);
    work.then(resolve, reject);
  }).finally(() => clearTimeout(timer));
}
