/**
 * For studying schedulers. Unstable: it follows the scheduler's design, and may change in any release.
 *
 * @module
 */

export type { Choices, Policy, PolicySettings, PresetName, WorkerView } from '../../scheduler/policy.js';
export { PRESETS } from '../../scheduler/policy.js';
export { COSTS, type Costs } from './costs.js';
export { binaryTree, type SimulatedTask } from './program.js';
export { type SimulateOptions, type Simulation, simulate } from './simulate.js';
