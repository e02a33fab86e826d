/** How threads agree on which function a task is. Functions never travel: each thread finds its own in the module. */

import { basename } from 'node:path';
import { hash } from '../hash.js';
import { labelAt, type Position, toPath } from './call-sites.js';
import { isSameMark, type Place } from './place.js';

export type TaskFunction = (...args: never[]) => unknown;

/** Declared with `task`: the module's `ordinal`th declaration. */
export interface Declared {
  readonly url: string;
  readonly ordinal: number;
  /** Of the function's source and its position, so that a module which evaluates differently is caught. */
  readonly fingerprint: string;
  readonly position: Position;
  readonly functionName: string;
}

/** Reached with `tasksFrom`. */
export interface Exported {
  readonly url: string;
  readonly exportName: string;
}

/** Stands for the module of Pilfer's own tasks. */
export const INTERNAL = 'pilfer:';

export type Locator = (Declared | Exported) & {
  /** Names what the worker puts around the function, once, to change how it is called. */
  readonly adapter?: string;
};

const adapters = new Map<string, (fn: TaskFunction) => TaskFunction>();

export function registerAdapter(name: string, adapt: (fn: TaskFunction) => TaskFunction): void {
  adapters.set(name, adapt);
}

export function adapted({ adapter }: Locator, fn: TaskFunction): TaskFunction {
  return adapter === undefined ? fn : (adapters.get(adapter)?.(fn) ?? fn);
}

/** The adapters that Pilfer puts around the tasks which sockets start. */
export const SERVED = 'served';
export const ACCEPTING = 'accepting';

export function isReactive({ adapter }: Locator): boolean {
  return adapter === SERVED || adapter === ACCEPTING;
}

export class Definition {
  readonly locator: Locator;
  /** Present on a thread that has made the declaration. */
  readonly fn: TaskFunction | undefined;
  private knownLabel: string | undefined = undefined;

  constructor(locator: Locator, fn?: TaskFunction) {
    this.locator = locator;
    this.fn = fn;
  }

  /** The task's name, for people. */
  get label(): string {
    const { locator } = this;
    if (locator.url === INTERNAL) return (locator as Declared).functionName;
    this.knownLabel ??=
      'exportName' in locator
        ? `${locator.exportName} (${basename(toPath(locator.url))})`
        : labelAt(locator.position, locator.functionName);
    return this.knownLabel;
  }
}

const declarations = new Map<string, Definition[]>();
const foreign = new Map<string, Definition>();

export function declare(place: Place, fn: TaskFunction): Definition {
  const fingerprint = place.mark(`:${fn.name}/${fn.length}`, `:${hash(Function.prototype.toString.call(fn))}`);
  return append({ url: place.url, fingerprint, position: place.position, functionName: fn.name }, fn);
}

export function declareInternal(name: string, fn: TaskFunction): Definition {
  const position = { file: '', line: 0, column: 0 };
  return append({ url: INTERNAL, fingerprint: name, position, functionName: name }, fn);
}

function append(declared: Omit<Declared, 'ordinal'>, fn: TaskFunction): Definition {
  const siblings = declarations.get(declared.url) ?? [];
  declarations.set(declared.url, siblings);
  const definition = new Definition({ ...declared, ordinal: siblings.length }, fn);
  siblings.push(definition);
  return definition;
}

/** This thread's own declaration of a task, if it has made it, and made it the same. */
export function findDeclared({ url, ordinal, fingerprint }: Declared): Definition | undefined {
  const definition = declarations.get(url)?.[ordinal];
  return definition && isSameMark((definition.locator as Declared).fingerprint, fingerprint) ? definition : undefined;
}

/** The one definition for a locator that comes from elsewhere. */
export function intern(locator: Locator): Definition {
  const key = JSON.stringify(locator);
  const definition = foreign.get(key) ?? new Definition(locator);
  foreign.set(key, definition);
  return definition;
}
