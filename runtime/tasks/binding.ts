import { types } from 'node:util';
import { type Transferable, threadId } from 'node:worker_threads';
import { decodeList } from '../codec/decoder.js';
import { Encoder } from '../codec/encoder.js';
import { Block } from '../codec/format.js';
import { Refusal } from '../codec/refusal.js';
import { countArrival, isPrimitive } from '../sync/state.js';
import { weigh } from '../transport/ballast.js';
import type { Loans } from '../transport/loans.js';
import type { Snapshot } from '../transport/protocol.js';

/** A snapshot can reach a thread by several routes, as distinct objects. Any of them keeps the one copy alive. */
const copiesByBody = new WeakMap<SharedArrayBuffer, unknown[]>();
const copiesById = new Map<string, WeakRef<unknown[]>>();
const droppedCopies = new FinalizationRegistry<string>((id) => copiesById.get(id)?.deref() ?? copiesById.delete(id));

/** This thread's copy of some bound arguments, which all of its calls share. */
export function boundValues(snapshot: Snapshot): unknown[] {
  const { id, body } = snapshot;
  let values = copiesByBody.get(body) ?? copiesById.get(id)?.deref();
  if (values === undefined) {
    values = decodeList(new Block(body), 0, snapshot);
    copiesById.set(id, new WeakRef(values));
    droppedCopies.register(values, id);
  }
  copiesByBody.set(body, values);
  if (snapshot.hasPrimitive) countArrival();
  return values;
}

/** Weak, so that a long-lived bound task does not keep a closed runtime's memory. */
const standingLoans = new FinalizationRegistry<{ loans: WeakRef<Loans>; key: number }>(({ loans, key }) => {
  loans.deref()?.repay(key);
});

const arrivals = new WeakMap<SharedArrayBuffer, Snapshot>();
let snapshots = 0;

/** The body of another binding counts too, since this thread may never have decoded it. */
function leadsToPrimitive(buffer: SharedArrayBuffer): boolean {
  return isPrimitive(buffer) || arrivals.get(buffer)?.hasPrimitive === true;
}

/** Arguments fixed by `bind`. Workers keep their copies for as long as the original lives. */
export class Binding {
  readonly snapshot: Snapshot;
  /** Absent in a copy, which arrives anew with every message and so must leave nothing standing. */
  private readonly lentThrough: WeakSet<Loans> | undefined;

  private constructor(snapshot: Snapshot, isOriginal: boolean) {
    this.snapshot = snapshot;
    this.lentThrough = isOriginal ? new WeakSet() : undefined;
  }

  static of(args: readonly unknown[]): Binding {
    const encoder = Encoder.acquire();
    try {
      encoder.list(args);
      const { message } = encoder;
      if (message.movers.length > 0 || !message.transfers.every(types.isArrayBuffer)) {
        throw new Refusal('a port, a stream or a socket cannot go to every worker');
      }
      const body = weigh(new SharedArrayBuffer(message.length * 4));
      message.copyTo(new Block(body), 0);
      const attachments = structuredClone(message.attachments, { transfer: message.transfers as Transferable[] });
      const shared = [...message.shared];
      const id = `${threadId}.${snapshots++}`;
      return new Binding({ id, body, shared, attachments, hasPrimitive: shared.some(leadsToPrimitive) }, true);
    } finally {
      encoder.release();
    }
  }

  static revive(snapshot: Snapshot): Binding {
    const known = arrivals.get(snapshot.body) ?? snapshot;
    arrivals.set(snapshot.body, known);
    if (known.hasPrimitive) countArrival();
    return new Binding(known, false);
  }

  /** Lends the arguments for one task. */
  lend(loans: Loans): number {
    if (this.lentThrough?.has(loans) === false) {
      standingLoans.register(this, { loans: new WeakRef(loans), key: loans.lend(this.snapshot) });
      this.lentThrough.add(loans);
    }
    return loans.lend(this.snapshot);
  }
}
