import './thread.js';

export type { CloseReport } from './backend.js';
export * from './blocking/index.js';
export type { WaitOptions } from './cancel/wait.js';
export { transfer } from './codec/transfer.js';
export { DataCloneError, QueueFullError, RuntimeClosedError, WorkerCrashedError } from './errors.js';
export type { Metrics, WorkerMetrics } from './metrics.js';
export type { CloseOptions, RuntimeOptions } from './options.js';
export * from './parallel/index.js';
export { Runtime } from './runtime.js';
export { sharedArray } from './shared-array.js';
export { configure, defaultRuntime, spawn } from './spawn.js';
export * from './sync/index.js';
export { main } from './tasks/main.js';
export { type Task, type TaskContext, task } from './tasks/task.js';
export { type TasksOf, tasksFrom } from './tasks/tasks-from.js';
