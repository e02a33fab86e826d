import { inspect } from 'node:util';
import { coded } from './errors.js';

export function show(value: unknown): string {
  return inspect(value, { depth: 0, maxArrayLength: 5, maxStringLength: 60, breakLength: Infinity });
}

export function wrongType(name: string, expected: string, received: unknown): Error {
  return coded(TypeError, 'ERR_INVALID_ARG_TYPE', `${name} must be ${expected}; received ${show(received)}`);
}

export function checkNumber(name: string, value: unknown, min: number, max: number, whole: boolean): void {
  if (typeof value !== 'number') throw wrongType(name, 'a number', value);
  if (value >= min && value <= max && (!whole || Number.isInteger(value))) return;
  const expected = `${whole ? 'a whole number' : 'a number'} from ${min} to ${max}`;
  throw coded(RangeError, 'ERR_OUT_OF_RANGE', `${name} must be ${expected}; received ${value}`);
}

/** A count from one up, or `Infinity`. */
export function checkLimit(name: string, value: unknown): void {
  if (value !== Infinity) checkNumber(name, value, 1, Number.MAX_SAFE_INTEGER, true);
}

export function checkBoolean(name: string, value: unknown): void {
  if (typeof value !== 'boolean') throw wrongType(name, 'a boolean', value);
}

export function checkFunction(name: string, value: unknown): void {
  if (typeof value !== 'function') throw wrongType(name, 'a function', value);
}

export type Checks<Options> = { readonly [Key in keyof Options]-?: (name: string, value: unknown) => void };

/** Refuses unknown keys, and runs each known key's check unless its value is `undefined`. */
export function checkOptions<Options>(name: string, options: unknown, checks: Checks<Options>): void {
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    throw wrongType(name, 'an object', options);
  }
  for (const key of Object.keys(options)) {
    const value: unknown = Reflect.get(options, key);
    if (!Object.hasOwn(checks, key)) {
      const known = Object.keys(checks).join(', ');
      throw coded(TypeError, 'ERR_INVALID_ARG_VALUE', `${name}.${key} is not an option; the options are ${known}`);
    }
    if (value !== undefined) checks[key as keyof Options](`${name}.${key}`, value);
  }
}

export function checkOneOf(name: string, value: unknown, choices: readonly string[]): void {
  if (choices.includes(value as string)) return;
  const expected = choices.map((choice) => `'${choice}'`).join(', ');
  throw coded(TypeError, 'ERR_INVALID_ARG_VALUE', `${name} must be one of ${expected}; received ${show(value)}`);
}
