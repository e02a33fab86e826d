/** Waking a parked thread takes 10 to 40 µs, so waits of about that length are cheaper spun. */
export const SPIN_MS = 0.04;
/** A spin that is in vain every time then costs each wait under a third of a microsecond. */
const MOST_SKIPS = 127;

/**
 * Decides whether a wait starts with a spin. Spins that keep failing become rare, whatever the reason: the work is far
 * apart, or the thread that would bring it is waiting for this very core. One that succeeds restores them.
 */
export class Patience {
  private skips: number;
  private penalty = 0;

  constructor(skips = 0) {
    this.skips = skips;
  }

  /** Call once for each wait. */
  allowsSpin(): boolean {
    if (this.skips === 0) return true;
    this.skips--;
    return false;
  }

  /** Returns `paidOff`. */
  record(paidOff: boolean): boolean {
    this.skips = paidOff ? 0 : this.penalty;
    this.penalty = paidOff ? 0 : Math.min(MOST_SKIPS, this.penalty * 2 + 1);
    return paidOff;
  }
}
