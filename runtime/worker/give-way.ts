import { getPriority, setPriority } from 'node:os';

/** Gives the thread about a tenth of its former weight. */
const NICER_BY = 10;
const NICEST = 19;

/** Elsewhere a priority is the whole process's. */
let mayGiveWay = process.platform === 'linux';

/**
 * Lowers this thread's priority, for good, since raising it takes a privilege. When every core computes, the kernel
 * otherwise lets a thread that wakes for I/O wait until the running one's time slice ends, some milliseconds later.
 */
export function giveWay(): void {
  if (!mayGiveWay) return;
  mayGiveWay = false;
  try {
    setPriority(Math.min(NICEST, getPriority() + NICER_BY));
  } catch {
    // A sandbox may forbid it, which costs only latency.
  }
}
