/** The messages on the ports between threads. Tasks with small plain-data arguments cause none. */

import type { MessagePort, Transferable } from 'node:worker_threads';
import type { Cargo } from '../codec/format.js';

/** The part of a payload that shared memory cannot carry. It has one receiver. */
export interface Parcel extends Cargo {
  /** The payload's words, if they are too many for the heap. */
  readonly body: ArrayBuffer | undefined;
  readonly transfers: Transferable[];
}

/** Arguments fixed by `bind`, in encoded form. */
export interface Snapshot extends Cargo {
  readonly id: string;
  readonly body: SharedArrayBuffer;
  /** Whether a channel or a lock is among them. */
  readonly hasPrimitive: boolean;
}

/** Something that many tasks use, and that each thread therefore fetches once. */
export type Lendable = SharedArrayBuffer | Snapshot;

export type ToBroker =
  | { readonly kind: 'blocking'; readonly port: MessagePort }
  /** The tasks that the sender's dead predecessors spawned have all stopped. */
  | { readonly kind: 'inherited' }
  | { readonly kind: 'deposit'; readonly key: number; readonly parcel: Parcel }
  | { readonly kind: 'lend'; readonly key: number; readonly item: Lendable }
  | { readonly kind: 'collect' | 'discard' | 'borrow' | 'withdraw'; readonly key: number };

/** Tells a borrower that a loan has ended. */
export interface Eviction {
  readonly kind: 'evict';
  readonly key: number;
}

/** Gives the broker its port to a thread. */
export interface Connection {
  readonly thread: number;
  readonly port: MessagePort;
}

/** A parcel on the direct port between the host and a worker, either way. */
export interface Delivery {
  readonly kind: 'parcel';
  readonly key: number;
  readonly parcel: Parcel;
}

export type ToWorker = Delivery | { readonly kind: 'turn' };

export type ToHost =
  | { readonly kind: 'ready' | 'needsService' }
  /** The thread is ending itself, and not from within a task's function. */
  | { readonly kind: 'quitting' }
  | { readonly kind: 'importing' | 'imported'; readonly url: string }
  | Delivery;
