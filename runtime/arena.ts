/**
 * A runtime's shared memory: the scheduler's words, then the runtime's own.
 *
 *     scheduler | globals | one block per thread | page table | heap pages | observations
 *
 * It is a single buffer of over a gibibyte, of which only the pages that get touched cost memory. That lets any
 * thread make room for more tasks without asking another.
 */

import { CacheLine, type Dimensions, Layout } from '../scheduler/layout.js';
import { type Address, Memory } from '../scheduler/memory.js';
import { Block } from './codec/format.js';
import { coded } from './errors.js';
import { ObserveLayout } from './observe/layout.js';

export const MAX_TASKS = 2 ** 23;
/** The spare included. */
export const MAX_WORKERS = 256;
/** Functions share a reputation if their hashes collide. */
export const REPUTATIONS = 1024;
const QUEUE_CAPACITY = 256;

export const enum Global {
  /** The last key given to a parcel or a loan. */
  LastKey,
  /** Set by the host once the service thread has been started. */
  ServiceStarted,
  /** Set by any worker that has a `workerLocal` to dispose of. */
  HasDisposers,
  /** The newest entry in the `Catalog`. Written by any thread. */
  Catalog,
  /** How many workers have died. Written by the host. */
  Deaths,
  /** The id of the shared poller, set by whichever thread first needs one. */
  Poller = CacheLine.Words,
  /** Set by the host when `close` is called. */
  Closing,
  /** Until this time every worker takes I/O tasks. Written by any worker; see `Placement`. */
  HelpUntil,
  /** Likewise while this is set: by a `Vigil`, until the attendant takes its next step. */
  AttendantIsStuck,
  /** When a worker was last asked to keep a `Vigil`, or last went on with one. */
  AlertedAt,
  /** Set for good when a spawned task is first seen to run long. */
  HasLongTasks,
  /** Set by the host while it has no tasks of its own and needs to hear about the workers'. */
  HostWatching = Poller + CacheLine.Words,
  /** `Observed` bits, which are read for every task, and the `stallThreshold`. Written by the host. */
  Observed = HostWatching + CacheLine.Words,
  StallMs,
  /** Written by any worker; see `Reputation`. */
  Reputations = Observed + CacheLine.Words,
  Words = Reputations + REPUTATIONS,
}

export const enum PerThread {
  /** Odd while the worker has unsettled spawns. Only ever incremented. */
  Activity,
  /** Incremented by the broker with each reply to this thread. */
  Replies,
  /** The heap chunk that the thread is filling. */
  Chunk,
  /** Set while the worker's event loop watches the shared poller. */
  WatchesPoller,
  /** Written by the attendant: a count of its steps, and how many suspended tasks a long one would hold up there. */
  Pulse,
  Charges,
  /** The task that the thread has made wait, and has yet to arm or release. */
  Unarmed,
  /** Set once the worker has had the turn that it is given before it is stopped. */
  HasTurned,
  /** A float: the socket that `Unarmed` is to wait for, if it is to. */
  Arming = CacheLine.Words - 2,
  /** Floats; see `Counters`. */
  Counters = CacheLine.Words,
  /** Floats: what the shared poller has told the worker, and it has yet to act on. */
  Reports = Counters + 2 * CacheLine.Words,
  Words = Reports + 128 * CacheLine.Words,
}

export const enum HeapPages {
  Count = 4096,
  Words = 16384,
}

export function dimensionsFor(workers: number): Dimensions {
  return { workers, hasSpare: workers < MAX_WORKERS, queueCapacity: QUEUE_CAPACITY, maxTasks: MAX_TASKS };
}

function reserve(bytes: number): SharedArrayBuffer {
  try {
    return new SharedArrayBuffer(bytes);
  } catch {
    throw coded(
      RangeError,
      'ERR_MEMORY_ALLOCATION_FAILED',
      `A runtime reserves ${Math.ceil(bytes / 2 ** 20)} MiB of address space, which the system refused. ` +
        'Raise any limit set with ulimit -d or ulimit -v, or close other runtimes.',
    );
  }
}

export class Arena {
  readonly layout: Layout;
  readonly memory: Memory;
  readonly block: Block;
  readonly floats: Float64Array;
  readonly pageTable: Address;
  readonly pages: Address;
  readonly observe: ObserveLayout;

  /** The host allocates the buffer; other threads pass it in. */
  constructor(workers: number, existing?: SharedArrayBuffer) {
    this.layout = new Layout(dimensionsFor(workers));
    this.pageTable = this.of(this.layout.threads, PerThread.Activity);
    this.pages = this.pageTable + HeapPages.Count;
    this.observe = new ObserveLayout(this.layout, this.pages + HeapPages.Count * HeapPages.Words);
    const buffer = existing ?? reserve(this.observe.end * 4);
    this.memory = new Memory(buffer);
    this.block = new Block(buffer);
    this.floats = new Float64Array(buffer);
  }

  /** How many workers there are now. The spare is hired along with the shared poller. */
  get staff(): number {
    return this.memory.load(this.global(Global.Poller)) === 0 ? this.layout.regulars : this.layout.workers;
  }

  global(field: Global): Address {
    return this.layout.end + field;
  }

  of(thread: number, field: PerThread): Address {
    return this.global(Global.Words) + thread * PerThread.Words + field;
  }

  reportsOf(worker: number): Float64Array {
    return this.floats.subarray(this.of(worker, PerThread.Reports) / 2, this.of(worker, PerThread.Words) / 2);
  }

  /** A number that no other thread will get. Never zero. */
  newKey(): number {
    return this.memory.add(this.global(Global.LastKey), 1) || this.newKey();
  }
}
