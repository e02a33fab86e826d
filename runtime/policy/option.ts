/** Checks the `policy` option. */

import { type PolicySettings, PRESETS, type PresetName } from '../../scheduler/policy.js';
import { coded } from '../errors.js';
import { moduleUrl } from '../tasks/place.js';
import { type Checks, checkBoolean, checkNumber, checkOneOf, checkOptions, show, wrongType } from '../validate.js';

export type PolicyOption = PresetName | PolicySettings | URL | (string & {});

/** A policy as it travels to a worker: settings, or a module's URL. */
export type PolicySource = PolicySettings | string;

export const SETTINGS: Checks<PolicySettings> = {
  queue: (name, value) => checkOneOf(name, value, ['local', 'global']),
  order: (name, value) => checkOneOf(name, value, ['newest', 'oldest']),
  lifoSlot: (name, value) => value === Infinity || checkNumber(name, value, 0, Number.MAX_SAFE_INTEGER, true),
  steal: (name, value) => checkOneOf(name, value, ['none', 'one', 'half']),
  victim: (name, value) => checkOneOf(name, value, ['random', 'round-robin']),
  stealsFirst: checkBoolean,
  fairnessInterval: (name, value) => checkNumber(name, value, 0.01, 1000, false),
};

function isPreset(value: unknown): value is PresetName {
  return typeof value === 'string' && Object.hasOwn(PRESETS, value);
}

/** Throws if the option is no policy. */
export function policySource(option: unknown = 'default', name: string = 'options.policy'): PolicySource {
  if (isPreset(option)) return PRESETS[option];
  const url = moduleUrl(option);
  if (url !== undefined) return url;
  if (typeof option === 'object') {
    checkOptions(name, option, SETTINGS);
    return { ...option };
  }
  const expected = `one of ${Object.keys(PRESETS).map(show).join(', ')}, an object of settings or the URL of a module`;
  if (typeof option !== 'string') throw wrongType(name, expected, option);
  throw coded(TypeError, 'ERR_INVALID_ARG_VALUE', `${name} must be ${expected}; received ${show(option)}`);
}
