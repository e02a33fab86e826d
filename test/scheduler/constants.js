export { HeapPages } from '../../dist/runtime/arena.js';
export { LaneBlock, TaskRecord, ThreadBlock } from '../../dist/scheduler/layout.js';
export { Status } from '../../dist/scheduler/parking.js';
export { Phase } from '../../dist/scheduler/task-table.js';
