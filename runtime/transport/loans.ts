import { setTimeout } from 'node:timers';
import type { Arena } from '../arena.js';
import type { BrokerClient } from './broker-client.js';
import type { Lendable } from './protocol.js';

/** How long an unused loan stands, in case the next spawn wants it. A guess. */
const LINGER_MS = 100;

/**
 * Lets tasks name a shared buffer or a set of bound arguments by key, so that each thread fetches it only once.
 *
 * A spawner keeps an item lent while any of its unsettled tasks uses it. When the last lender withdraws, the broker
 * tells the borrowers to forget the item. No count is shared, so none can be left wrong by a thread's death.
 */
export class Loans {
  private readonly arena: Arena;
  private readonly broker: BrokerClient;
  private readonly keys = new WeakMap<Lendable, number>();
  private readonly items = new Map<number, Lendable>();
  /** For each item that this thread has lent, how many uses are outstanding. */
  private readonly uses = new Map<number, number>();
  private sweepScheduled = false;

  constructor(arena: Arena, broker: BrokerClient) {
    this.arena = arena;
    this.broker = broker;
    broker.onEvict = (key) => {
      if (!this.uses.has(key)) this.items.delete(key);
    };
  }

  /** Returns the key, which stays good until it is repaid. */
  lend(item: Lendable): number {
    const key = this.keys.get(item) ?? this.arena.newKey();
    const uses = this.uses.get(key);
    if (uses === undefined) {
      this.broker.post({ kind: 'lend', key, item });
      this.remember(key, item);
    }
    this.uses.set(key, (uses ?? 0) + 1);
    return key;
  }

  repay(key: number): void {
    const uses = (this.uses.get(key) as number) - 1;
    this.uses.set(key, uses);
    if (uses > 0 || this.sweepScheduled) return;
    this.sweepScheduled = true;
    setTimeout(() => this.sweep(), LINGER_MS).unref();
  }

  borrow(key: number): Lendable {
    return this.items.get(key) ?? this.remember(key, this.broker.fetch('borrow', key));
  }

  private remember(key: number, item: Lendable): Lendable {
    this.keys.set(item, key);
    this.items.set(key, item);
    return item;
  }

  private sweep(): void {
    this.sweepScheduled = false;
    for (const [key, uses] of this.uses) {
      if (uses > 0) continue;
      this.uses.delete(key);
      this.items.delete(key);
      this.broker.post({ kind: 'withdraw', key });
    }
  }
}
