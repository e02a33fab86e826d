import type { Scheduler } from '../../scheduler/scheduler.js';
import { exportedPolicy, guarded } from '../policy/guard.js';
import type { PolicySource } from '../policy/option.js';
import { load } from './loaders/index.js';

/**
 * Calls `begin` once the scheduler follows the policy. A module that fails keeps the worker from starting, except for
 * the spare, whose failures the host takes for a passing shortage.
 */
export function loadPolicy(scheduler: Scheduler, policy: PolicySource, begin: () => void): void {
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
  const isSpare = scheduler.thread >= scheduler.layout.regulars;
  (isSpare ? following.catch(report) : following).then(begin, die);
}
