import { adapted, type Definition, isReactive, type TaskFunction } from '../tasks/definition.js';
import { isolate } from '../tasks/task-local.js';
import type { Reputation } from './reputation.js';

/** A guess that lets a worker start four tasks of an unknown kind before it has seen what one costs. */
const UNKNOWN_COST_MS = 0.5;

/** What one worker knows about one task function. */
export class Job {
  readonly definition: Definition;
  readonly reputation: Reputation;
  /** Whether it is a socket that starts such a task. */
  readonly isReactive: boolean;
  /** Absent until the module has loaded. If that fails, a function that throws the reason. */
  fn: TaskFunction | undefined;
  isLoading = false;
  /** Set once one of its tasks has got as far as waiting. */
  isWarm = false;
  /** How much computing a task still has to do once it has suspended; see `Pacer`. */
  costMs = UNKNOWN_COST_MS;

  constructor(definition: Definition, reputation: Reputation) {
    this.definition = definition;
    this.reputation = reputation;
    this.isReactive = isReactive(definition.locator);
    this.fn = undefined;
    this.provide(definition.fn);
  }

  provide(fn: TaskFunction | undefined): void {
    this.fn ??= isolate(fn && adapted(this.definition.locator, fn));
  }
}
