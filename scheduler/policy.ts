/**
 * The choices that the scheduler leaves open. A policy only answers questions: it never holds a task and never writes
 * to shared memory, so whatever it answers, every task stays where a worker or `recover` will find it.
 */

export type Queue = 'local' | 'global';
export type Order = 'newest' | 'oldest';

export interface PolicySettings {
  /** Where a task's children go: to its worker's own queue, or to the one that all share. Default: `'local'`. */
  readonly queue?: Queue | undefined;
  /** Which of its own tasks a worker takes first. Thieves always take the oldest. Default: `'newest'`. */
  readonly order?: Order | undefined;
  /** How many times in a row the task that was just spawned may go ahead of older ones. Default: 0. */
  readonly lifoSlot?: number | undefined;
  /** How much of a victim's queue a thief takes. Default: `'one'`. */
  readonly steal?: 'none' | 'one' | 'half' | undefined;
  /** Whom a thief tries first. It goes on from there through all the others. Default: `'random'`. */
  readonly victim?: 'random' | 'round-robin' | undefined;
  /** Whether an idle worker steals before it looks at the global queue. Default: `false`. */
  readonly stealsFirst?: boolean | undefined;
  /** Milliseconds between the ticks on which a busy worker serves the queues that it would not reach. Default: 1. */
  readonly fairnessInterval?: number | undefined;
}

/** The settings that may be decided afresh each time. */
export interface Deciders {
  queue(): Queue;
  order(): Order;
  /** How many to take, from 1 to `available`. */
  steal(available: number): number;
  victim(): number;
}

export type Choices = {
  readonly [Key in keyof PolicySettings]: PolicySettings[Key] | (Key extends keyof Deciders ? Deciders[Key] : never);
};

/** What a policy can see. */
export interface WorkerView {
  readonly id: number;
  /** Ids are below this. It counts the spare worker, which starts only in a runtime that serves I/O. */
  readonly workers: number;
  /** How many tasks wait in a worker's own queue. It reads each of them, at a cost to their owner. */
  depthOf(worker: number): number;
  /** A whole number below `bound`, from a sequence that a simulation repeats. */
  random(bound: number): number;
}

/**
 * Called once for each worker. Unstable.
 *
 * @example
 * const neighbourly: Policy = (worker) => ({ steal: 'half', victim: () => (worker.id + 1) % worker.workers });
 * export default neighbourly;
 */
export type Policy = (worker: WorkerView) => Choices;

/** Each namesake's order of work, as far as these settings reach. docs/lab.md lists what they leave out. */
export const PRESETS = {
  default: {},
  go: { order: 'oldest', lifoSlot: Infinity, steal: 'half' },
  tokio: { order: 'oldest', lifoSlot: 3, steal: 'half', fairnessInterval: 0.2 },
  rayon: { stealsFirst: true },
  global: { queue: 'global' },
} as const satisfies Record<string, PolicySettings>;

export type PresetName = keyof typeof PRESETS;
