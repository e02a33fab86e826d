/** Pilfer's own objects cross threads as a description, from which the other side makes an equivalent one. */

export const describe = Symbol('pilfer.describe');

export interface Handle {
  [describe](): readonly [kind: string, description: unknown];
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
