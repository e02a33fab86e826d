import { addon, type Flag, Trigger } from '../poller/addon.js';
import { openPoller } from '../poller/backends.js';
import { check } from '../poller/system-error.js';
import { Watch } from '../poller/watch.js';
import { currentBackend, pollerBackend } from '../spawn.js';
import { thisWorker } from '../this-worker.js';

export interface Driven {
  readonly handle: number;
  onEvent(flags: Flag): void;
}

/**
 * A thread's own poller, for the operations that are suspended on it. A started task cannot move, so putting these in
 * the shared poller would only add a wake-up from one thread to another.
 */
export class Driver {
  /** With edges, a socket is armed once and for all. Without, again after each event. */
  readonly hasEdges: boolean;
  private readonly poller = openPoller(pollerBackend(), false);
  private readonly driven = new Map<number, Driven>();
  private readonly watch: Watch;
  private waiting = 0;

  constructor() {
    this.hasEdges = addon().hasEdges(this.poller) === 1;
    this.watch = new Watch(
      this.poller,
      (handle, flags) => this.driven.get(handle)?.onEvent(flags),
      () => this.watch.collect(),
    );
    this.watch.set(true, false);
  }

  arm(socket: Driven, interest: Flag, trigger = this.hasEdges ? Trigger.Edge : Trigger.Once): void {
    check(addon().arm(this.poller, socket.handle, interest, trigger, socket.handle), 'poll');
    this.driven.set(socket.handle, socket);
  }

  forget(socket: Driven): void {
    this.driven.delete(socket.handle);
  }

  /** The event loop is held open while any operation waits. */
  countWaiting(change: 1 | -1): void {
    this.waiting += change;
    if (this.waiting === (change > 0 ? 1 : 0)) this.watch.set(true, change > 0);
  }
}

let current: Driver | undefined;

export function driver(): Driver {
  if (current === undefined) {
    current = new Driver();
    // A runtime whose tasks wait on sockets serves I/O, and the shared poller brings the worker that attends to it.
    if (thisWorker.current !== undefined) currentBackend().poller();
  }
  return current;
}
