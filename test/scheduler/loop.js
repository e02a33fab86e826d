import { NULL } from '../../dist/scheduler/memory.js';
import { Scheduler } from '../../dist/scheduler/scheduler.js';
import { Status } from './constants.js';

/** The least that a thread must do to keep the scheduler's protocol: the runtime's pump, without the event loop. */
export class Loop {
  /** Set while the thread is inside a task that does not return. */
  isStuck = false;
  #isSearching = false;

  constructor(member, { run, settle }) {
    this.member = member;
    this.run = run;
    this.settle = settle;
    this.isWorker = member instanceof Scheduler;
    this.depth = this.isWorker ? Status.Asleep : Status.Resting;
  }

  /** Works until there is nothing to do, then parks. Returns the wait. */
  turn() {
    const { member } = this;
    this.#isSearching = member.parking.unpark();
    for (;;) {
      while (this.#work()) if (this.isStuck) return undefined;
      if (this.isWorker && member.parking.count(Status.Searching) === 0) member.parking.startSearching();
      member.parking.park(this.depth);
      const wait = this.#hasWork() ? undefined : member.parking.woken(this.depth);
      if (wait !== undefined) return wait;
      member.parking.unpark();
      // Publishers woke nobody while this worker searched, so it still owes the hand-over.
      this.#isSearching = this.isWorker;
    }
  }

  #work() {
    const { member } = this;
    const result = member.nextResult();
    const task = result === NULL && this.isWorker ? member.next() : NULL;
    if (result === NULL && task === NULL) return false;
    if (this.#isSearching) member.stopSearching();
    this.#isSearching = false;
    if (result === NULL) this.run(task);
    else this.settle(result);
    return true;
  }

  #hasWork() {
    const { member } = this;
    return member.results.mayHaveMail || (this.isWorker && (member.pinned.mayHaveMail || member.hasWork()));
  }
}
