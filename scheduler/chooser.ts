import type { Choices, Deciders, WorkerView } from './policy.js';

const half = (available: number) => available - (available >> 1);

function victimsFor({ victim }: Choices, worker: WorkerView): Deciders['victim'] {
  if (typeof victim === 'function') return victim;
  if (victim !== 'round-robin') return () => worker.random(worker.workers);
  let last = worker.id;
  return () => {
    last = (last + 1) % worker.workers;
    return last;
  };
}

/** One worker's policy, with the defaults filled in. A fixed choice costs the scheduler a field's read, not a call. */
export class Chooser {
  /** Whether a worker pushes and pops as it does by default, and so need not ask. */
  readonly isPlain: boolean;
  readonly steals: boolean;
  readonly stealsFirst: boolean;
  readonly fairnessInterval: number;
  readonly firstVictim: Deciders['victim'];
  /** Absent if a thief takes one task, which saves counting the victim's. */
  readonly share: Deciders['steal'] | undefined;
  private readonly queue: Deciders['queue'] | undefined;
  private readonly order: Deciders['order'] | undefined;
  private readonly lifoSlot: number;
  private hasSpawned = false;
  private slotRuns = 0;

  constructor(choices: Choices, worker: WorkerView) {
    const { queue = 'local', order = 'newest', steal = 'one' } = choices;
    this.steals = steal !== 'none';
    this.stealsFirst = choices.stealsFirst ?? false;
    this.fairnessInterval = choices.fairnessInterval ?? 1;
    this.firstVictim = victimsFor(choices, worker);
    this.share = typeof steal === 'function' ? steal : steal === 'half' ? half : undefined;
    this.queue = typeof queue === 'function' ? queue : queue === 'local' ? undefined : () => queue;
    this.order = typeof order === 'function' ? order : order === 'newest' ? undefined : () => order;
    this.lifoSlot = choices.lifoSlot ?? 0;
    this.isPlain = this.steals && queue === 'local' && order === 'newest';
  }

  /** Ask once for each spawn. */
  spawnsLocally(): boolean {
    this.hasSpawned = true;
    return this.queue === undefined || this.queue() === 'local';
  }

  /** Ask once for each look at the worker's own queue. */
  takesNewest(): boolean {
    return this.order === undefined || this.usesSlot() || this.order() === 'newest';
  }

  private usesSlot(): boolean {
    this.slotRuns = this.hasSpawned && this.slotRuns < this.lifoSlot ? this.slotRuns + 1 : 0;
    this.hasSpawned = false;
    return this.slotRuns > 0;
  }
}
