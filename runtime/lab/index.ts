/**
 * For studying schedulers. Unstable: it follows the scheduler's design, and may change in any release.
 *
 * @module
 */

export type { Choices, Policy, PolicySettings, PresetName, WorkerView } from '../../scheduler/policy.js';
export { PRESETS } from '../../scheduler/policy.js';
