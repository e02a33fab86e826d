/** What a simulated thread pays, in microseconds. */
export interface Costs {
  /** A plain access, and an atomic one, to a line that is in the thread's cache. */
  readonly plain: number;
  readonly atomic: number;
  /** Moving a cache line from another core. A line makes one such move at a time. */
  readonly transfer: number;
  /** Going to sleep; waking a sleeper, as paid by the waker; and the wait from then until the sleeper runs. */
  readonly park: number;
  readonly notify: number;
  readonly wake: number;
  /** One step of a worker's loop: a read of the clock, a microtask and a tick. */
  readonly step: number;
  /** All that a task costs outside the scheduler, such as promises and arguments. Half falls on its spawner. */
  readonly task: number;
}

/** From `npm run lab -- calibrate`, on two cores of an AMD EPYC under Linux and Node 20. */
export const COSTS: Costs = Object.freeze({
  plain: 0.00035,
  atomic: 0.0061,
  transfer: 0.018,
  park: 0.6,
  notify: 8.8,
  wake: 16,
  step: 0.13,
  task: 0.21,
});
