import type { MessagePort } from 'node:worker_threads';
import type { Sealed } from '../letter.js';

/** A value from `shared`, and the place in its module that declared it. */
export interface Declaration {
  readonly site: string;
  readonly value: Sealed;
}

/** One end of a thread's connection to the depot. */
export interface Connection {
  readonly port: MessagePort;
  /** `WORD`, which the depot increments with each reply, and `CALLER`. */
  readonly replies: SharedArrayBuffer;
}

/** The depot's end of the first thread's connection. */
export interface DepotSetup extends Connection {
  readonly roll: SharedArrayBuffer;
}

/** What a new thread is given by its creator. */
export interface DepotLine extends Connection {
  /** One word, which any thread sets to have the first thread start the depot. */
  readonly summons: SharedArrayBuffer;
  readonly roll: SharedArrayBuffer;
  /** Those that its creator knew of. They include all that were made before there was a second thread. */
  readonly declarations: ReadonlyMap<string, Declaration>;
}

/** The first word of `replies` and of `summons`. */
export const WORD = 0;
/** The word of `replies` that is zero until a thread has taken the line up, and then holds its name. */
export const CALLER = 1;

/** A `ring` is a primitive's name, and an `index` is the number that the ring gave to a deposit. */
export type ToDepot =
  | { readonly kind: 'connect'; readonly connection: Connection }
  | {
      readonly kind: 'deposit';
      readonly ring: string;
      readonly index: number;
      readonly buffer: SharedArrayBuffer;
      readonly sealed: Sealed;
    }
  | { readonly kind: 'collect' | 'read' | 'discard'; readonly ring: string; readonly index: number }
  | { readonly kind: 'claim'; readonly name: string }
  /** Without a declaration, it gives up the claim. */
  | { readonly kind: 'declare'; readonly name: string; readonly declaration: Declaration | undefined }
  | { readonly kind: 'holding'; readonly rings: readonly string[] };

export type Reply = Sealed | Declaration | undefined;

/** Asks a thread which of these it still holds. */
export interface Census {
  readonly kind: 'census';
  readonly rings: readonly string[];
}
