import { PRESETS } from '../../dist/scheduler/policy.js';
import erratic from '../lab/fixtures/erratic.js';

/** Every policy under which an idle worker can reach any task. */
export const SHARING = {
  ...Object.fromEntries(Object.entries(PRESETS).map(([name, settings]) => [name, () => settings])),
  'round-robin': () => ({ victim: 'round-robin', steal: 'half' }),
  erratic,
};

export const POLICIES = { ...SHARING, 'no stealing': () => ({ steal: 'none' }) };
