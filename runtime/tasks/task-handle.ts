import { describe, registerHandle } from '../codec/handles.js';
import { cloneError } from '../codec/refusal.js';
import { coded } from '../errors.js';
import type { Snapshot } from '../transport/protocol.js';
import { wrongType } from '../validate.js';
import { Binding, boundValues } from './binding.js';
import { type Definition, findDeclared, intern, type Locator, type TaskFunction } from './definition.js';
import { checkNotBareEntry } from './main.js';
import { merge, NO_SETTINGS, portable, type Settings, type TaskOptions } from './settings.js';
import type { Wrapper } from './wrapper.js';

/** Marks a task whichever copy of Pilfer made it. */
const BRAND = Symbol.for('pilfer.task');
/** Bound arguments as small as this cost less to repeat than to lend. */
const SHORT_STRING = 256;

function isSmall(value: unknown): boolean {
  if (typeof value === 'string') return value.length <= SHORT_STRING;
  return value === null || value === undefined || typeof value === 'number' || typeof value === 'boolean';
}

function declaredHere(definition: Definition): TaskFunction {
  const fn = 'ordinal' in definition.locator ? findDeclared(definition.locator)?.fn : undefined;
  if (fn !== undefined) return fn;
  throw coded(Error, 'ERR_TASK_NOT_LOADED', `Task ${definition.label} has no function here; import it from its module`);
}

/** What a `Task` really is. */
export class TaskHandle {
  readonly definition: Definition;
  /** The bound arguments are those of each binding, then `leading`. */
  readonly bindings: readonly Binding[];
  readonly leading: readonly unknown[];
  readonly settings: Settings;
  /** Whether a spawn needs nothing but the function and its arguments. */
  readonly isPlain: boolean;

  constructor(
    definition: Definition,
    bindings: readonly Binding[] = [],
    leading: readonly unknown[] = [],
    settings: Settings = NO_SETTINGS,
  ) {
    this.definition = definition;
    this.bindings = bindings;
    this.leading = leading;
    this.settings = settings;
    this.isPlain = !this.isBound && settings === NO_SETTINGS;
  }

  get isBound(): boolean {
    return this.bindings.length + this.leading.length > 0;
  }

  get [BRAND](): true {
    return true;
  }

  get fn(): TaskFunction {
    const fn = this.definition.fn ?? declaredHere(this.definition);
    return this.isBound ? (fn as (...args: unknown[]) => unknown).bind(undefined, ...this.boundArguments()) : fn;
  }

  bind(...args: unknown[]): TaskHandle {
    const leading = [...this.leading, ...args];
    if (args.every(isSmall)) return new TaskHandle(this.definition, this.bindings, leading, this.settings);
    try {
      return new TaskHandle(this.definition, [...this.bindings, Binding.of(leading)], [], this.settings);
    } catch (error) {
      throw cloneError(error, 'args', this.definition.label);
    }
  }

  with(options: TaskOptions): TaskHandle {
    return this.using(merge(this.settings, options));
  }

  adaptedBy(adapter: string): TaskHandle {
    return new TaskHandle(intern({ ...this.definition.locator, adapter }), this.bindings, this.leading, this.settings);
  }

  wrappedIn(wrapper: Wrapper): TaskHandle {
    return this.using({ wrappers: [wrapper, ...this.settings.wrappers] });
  }

  using(changes: Partial<Settings>): TaskHandle {
    return new TaskHandle(this.definition, this.bindings, this.leading, { ...this.settings, ...changes });
  }

  [describe](): readonly [string, Description] {
    checkNotBareEntry(this.definition);
    const snapshots = this.bindings.map(({ snapshot }) => snapshot);
    return ['Task', [this.definition.locator, snapshots, this.leading, portable(this.settings)]];
  }

  boundArguments(): unknown[] {
    return [...this.bindings.flatMap(({ snapshot }) => boundValues(snapshot)), ...this.leading];
  }
}

type Description = readonly [Locator, readonly Snapshot[], leading: readonly unknown[], Partial<Settings> | undefined];

registerHandle<Description>('Task', ([locator, snapshots, leading, settings]) => {
  const handle = new TaskHandle(intern(locator), snapshots.map(Binding.revive), leading);
  return settings === undefined ? handle : handle.using(settings);
});

export function isForeignTask(value: unknown): boolean {
  return typeof value === 'object' && value !== null && BRAND in value && !(value instanceof TaskHandle);
}

export function notATask(value: unknown): Error {
  if (!isForeignTask(value)) return wrongType('The task', 'made by task(import.meta, fn) or tasksFrom(url)', value);
  return coded(TypeError, 'ERR_INVALID_ARG_TYPE', 'The task was made by another installed copy of Pilfer');
}
