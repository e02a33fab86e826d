/** Pilfer's own objects cross threads as a description, from which the other side makes an equivalent one. */

export const describe = Symbol('pilfer.describe');
export const commit = Symbol('pilfer.commit');

export type Described = readonly [kind: string, description: unknown];

/**
 * Steps that let what a message moves outlive the sender's thread. They are taken once other threads can find the
 * message. Any sooner, and the sender's death would leave it with nobody to close it.
 */
export type Releases = (() => void)[];

export interface Handle {
  /** Has no effect, since the rest of the message may yet be refused. */
  [describe](): Described;
  /**
   * For a handle that moves: called once the message is certain to be sent. If that is as a task's arguments, the
   * function returned is called when the task has settled, whether or not it ever received them. If the message
   * cannot be found yet, pass `releases`.
   */
  [commit]?(releases?: Releases): (() => void) | undefined;
}

const revivers = new Map<string, (description: unknown) => Handle>();

export function isHandle(value: object): value is Handle {
  return describe in value;
}

export function registerHandle<Description>(kind: string, revive: (description: Description) => Handle): void {
  revivers.set(kind, (description) => revive(description as Description));
}

export function reviveHandle(kind: string, description: unknown): Handle {
  const revive = revivers.get(kind);
  if (revive === undefined) throw new TypeError(`A ${kind} arrived on a thread that has not imported its class`);
  return revive(description);
}
