/** Stands between the scheduler and a policy that is the user's code. */

import type { Choices, Deciders, Policy } from '../../scheduler/policy.js';
import { coded } from '../errors.js';
import { type Checks, checkNumber, checkOptions, wrongType } from '../validate.js';
import { SETTINGS } from './option.js';

function orFunction(key: keyof Deciders): Checks<Choices>[typeof key] {
  return (name, value) => typeof value === 'function' || SETTINGS[key](name, value);
}

const CHOICES: Checks<Choices> = {
  ...SETTINGS,
  queue: orFunction('queue'),
  order: orFunction('order'),
  steal: orFunction('steal'),
  victim: orFunction('victim'),
};

export function exportedPolicy(url: string, namespace: Record<string, unknown>): Policy {
  if (typeof namespace.default === 'function') return namespace.default as Policy;
  throw coded(TypeError, 'ERR_INVALID_ARG_VALUE', `options.policy: the default export of ${url} must be a function`);
}

/** A decider that throws or answers out of range is reported once, and then makes way for the default. */
export function guarded(policy: Policy, onFault: (error: unknown) => void): Policy {
  function guard<Args extends unknown[], Answer>(
    decide: (...args: Args) => Answer,
    check: (answer: Answer, ...args: Args) => void,
    fallback: () => Answer,
  ): (...args: Args) => Answer {
    let hasFailed = false;
    return (...args) => {
      if (hasFailed) return fallback();
      try {
        const answer = decide(...args);
        check(answer, ...args);
        return answer;
      } catch (error) {
        hasFailed = true;
        onFault(error);
        return fallback();
      }
    };
  }

  return (worker) => {
    const checkWorker = (name: string, id: unknown) => checkNumber(name, id, 0, worker.workers - 1, true);
    const depthOf = (id: number) => {
      checkWorker('The argument of depthOf', id);
      return worker.depthOf(id);
    };
    const choices = policy({ ...worker, depthOf });
    if (choices instanceof Promise) throw wrongType('policy()', 'an object, returned at once', choices);
    checkOptions('policy()', choices, CHOICES);
    const { queue, order, steal, victim } = choices;
    const safe = { ...choices };
    if (typeof queue === 'function') {
      const check = (answer: unknown) => SETTINGS.queue("The policy's queue()", answer);
      safe.queue = guard(queue.bind(choices), check, () => 'local' as const);
    }
    if (typeof order === 'function') {
      const check = (answer: unknown) => SETTINGS.order("The policy's order()", answer);
      safe.order = guard(order.bind(choices), check, () => 'newest' as const);
    }
    if (typeof steal === 'function') {
      const check = (answer: unknown, most: number) => checkNumber("The policy's steal()", answer, 1, most, true);
      safe.steal = guard(steal.bind(choices), check, () => 1);
    }
    if (typeof victim === 'function') {
      const check = (answer: unknown) => checkWorker("The policy's victim()", answer);
      safe.victim = guard(victim.bind(choices), check, () => worker.random(worker.workers));
    }
    return safe;
  };
}
