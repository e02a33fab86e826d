import type { TransferListItem } from 'node:worker_threads';
import { decodeList } from '../codec/decoder.js';
import { Encoder } from '../codec/encoder.js';
import { Block } from '../codec/format.js';
import type { Loans } from '../transport/loans.js';
import type { Snapshot } from '../transport/protocol.js';

const decoded = new WeakMap<Snapshot, unknown[]>();

/** This thread's copy of some bound arguments, which all of its calls share. */
export function boundValues(snapshot: Snapshot): unknown[] {
  let values = decoded.get(snapshot);
  if (values === undefined) {
    values = decodeList(new Block(snapshot.body), 0, snapshot);
    decoded.set(snapshot, values);
  }
  return values;
}

/** Weak, so that a long-lived bound task does not keep a closed runtime's memory. */
const standingLoans = new FinalizationRegistry<{ loans: WeakRef<Loans>; key: number }>(({ loans, key }) => {
  loans.deref()?.repay(key);
});

/** Arguments fixed by `bind`. Workers keep their copies for as long as this object lives. */
export class Binding {
  readonly snapshot: Snapshot;
  private readonly lentThrough = new WeakSet<Loans>();

  constructor(args: readonly unknown[]) {
    const encoder = Encoder.acquire();
    try {
      encoder.list(args);
      const { message } = encoder;
      const body = message.toBuffer(0);
      const attachments = structuredClone(message.attachments, { transfer: message.transfers as TransferListItem[] });
      this.snapshot = { body, shared: [...message.shared], attachments };
    } finally {
      encoder.release();
    }
  }

  /** Lends the arguments for one task. */
  lend(loans: Loans): number {
    if (!this.lentThrough.has(loans)) {
      standingLoans.register(this, { loans: new WeakRef(loans), key: loans.lend(this.snapshot) });
      this.lentThrough.add(loans);
    }
    return loans.lend(this.snapshot);
  }
}
