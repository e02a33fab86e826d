import type { Scheduler } from '../../scheduler/scheduler.js';
import { exportedPolicy, guarded, type PolicySource } from '../policy.js';
import { load } from './loaders/index.js';

interface Setup {
  readonly policy: PolicySource;
  readonly isReplacement: boolean;
}

/**
 * Calls `begin` once the scheduler follows the policy. A module that fails keeps a runtime from starting, but a worker
 * that joins later has tasks waiting for it, and goes on by default.
 */
export function loadPolicy(scheduler: Scheduler, { policy, isReplacement }: Setup, begin: () => void): void {
  if (typeof policy !== 'string') {
    scheduler.follow(() => policy);
    begin();
    return;
  }
  const report = (error: unknown) =>
    console.error(`The policy ${policy} failed on worker ${scheduler.thread}, and the default stands in:`, error);
  // As a rejection, it would only be logged.
  const die = (error: unknown) =>
    process.nextTick(() => {
      throw error;
    });
  const following = load(policy).then((module) => scheduler.follow(guarded(exportedPolicy(policy, module), report)));
  const isLate = isReplacement || scheduler.thread >= scheduler.layout.regulars;
  (isLate ? following.catch(report) : following).then(begin, die);
}
