/** What each thread has a copy of its own of. */

export { joinRoll, nameOfThread, roll } from '../../../dist/runtime/roll.js';
export { Barrier } from '../../../dist/runtime/sync/barrier.js';
export { Broadcast } from '../../../dist/runtime/sync/broadcast.js';
export { Channel } from '../../../dist/runtime/sync/channel.js';
export { Mutex } from '../../../dist/runtime/sync/mutex.js';
export { RwLock } from '../../../dist/runtime/sync/rw-lock.js';
export { select } from '../../../dist/runtime/sync/select.js';
export { Semaphore } from '../../../dist/runtime/sync/semaphore.js';
