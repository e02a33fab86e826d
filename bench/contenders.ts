// A contender is named `peer` or `peer-variant`. Pilfer under a policy other than its default is `pilfer@policy`.
import { DEFAULT_POLICY } from './settings.js';

export const NATIVES = ['tokio', 'go'];

/** The contender that a speed-up is measured from. */
export const ONE_WORKER = 'pilfer-one-worker';

const UNDER_POLICY = 'pilfer@';

export const peerOf = (contender: string) => contender.split(/[-@]/)[0];

/** As opposed to a variant of Pilfer, or the ideal. */
export const isPeer = (contender: string) => !['pilfer', 'ideal'].includes(peerOf(contender));

export const underPolicy = (policy: string) => (policy === DEFAULT_POLICY ? 'pilfer' : UNDER_POLICY + policy);

/** Nothing for a contender that is not plain Pilfer under some policy. */
export function policyOf(contender: string): string | undefined {
  if (contender === 'pilfer') return DEFAULT_POLICY;
  return contender.startsWith(UNDER_POLICY) ? contender.slice(UNDER_POLICY.length) : undefined;
}
