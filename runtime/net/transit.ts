import { describe, type Handle } from '../codec/handles.js';

export type Description = readonly [handle: number, origin: number, unread: Buffer | undefined];

/** A connection that has been released, and arrives as a `Socket`. */
export class Transit implements Handle {
  readonly description: Description;

  constructor(description: Description) {
    this.description = description;
  }

  [describe](): readonly [string, Description] {
    return ['Socket', this.description];
  }
}
