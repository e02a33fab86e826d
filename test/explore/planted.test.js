/** The explorer must find each of these bugs, which are planted in the built code as it loads. */

import test from 'ava';
import { Fault, Search } from './engine/search.js';
import { CONDITIONS, loadScenarios } from './set-up.js';

const LATE_WRITES = CONDITIONS['unsigned wrap, one core, late writes'];
const SIGNED_WRAP = CONDITIONS['signed wrap, spinning'];

/** `in` is the scenario that shows it, `as` is the complaint, and `bound` is how many departures that takes. */
const bugs = {
  'no last look before parking': {
    file: 'runtime/pump.js',
    from: 'this.hasWork() || !this.wait(status)',
    to: '!this.wait(status)',
    in: 'one task after another, in a reused record',
    as: /never started|settled 0 times/,
  },
  'a parking status that is written without a fence': {
    file: 'scheduler/parking.js',
    from: 'this.memory.store(this.own, status)',
    to: 'this.memory.set(this.own, status)',
    in: 'one task after another, in a reused record',
    under: LATE_WRITES,
    as: /settled 0 times/,
  },
  'a searcher that does not hand the search on': {
    file: 'runtime/pump.js',
    from: /parking\.unpark\(\) \|\| [^)]+\)/,
    to: 'parking.unpark())',
    in: 'a burst as the workers go back to sleep',
    under: SIGNED_WRAP,
    as: /never started|settled 0 times/,
  },
  'a claim that is not atomic': {
    file: 'scheduler/task-table.js',
    from: /(claim\(task, worker\) \{)[^}]+/,
    to: `$1 if (this.phase(task) !== Phase.Queued) return false;
      this.memory.store(task, state(Phase.Claimed, worker));
      return true;`,
    in: 'a backlog that outgrows its lane',
    as: /started twice|settled 2 times/,
  },
  'a bell that is cleared after the mail is taken': {
    file: 'scheduler/mailbox.js',
    from: /(memory\.store\(this\.bell, 0\);)(.+takeBatch\(batch\);)/s,
    to: '$2 $1',
    in: 'pinned tasks',
    as: /never started|settled 0 times/,
  },
  "a lane's head that passes a task before it is claimed": {
    file: 'scheduler/lane.js',
    from: /(const taken = taker\.take\(task\);)\s+(.+)/,
    to: '$2 $1',
    in: 'one task after another, in a reused record',
    as: /never started.+dies in/s,
  },
  'a length that does not wrap': {
    file: 'scheduler/local-queue.js',
    from: /\| 0\) === this\.capacity/,
    to: ') === this.capacity',
    in: 'children that overflow the local queue',
    under: SIGNED_WRAP,
    bound: 0,
    as: /never started|settled 0 times/,
  },
  'a wake-up that dies with the waker': {
    file: 'scheduler/parking.js',
    from: 'this.memory.notify(this.addressOf(thread));',
    to: '',
    in: 'one task after another, in a reused record',
    as: /settled 0 times.+dies in/s,
  },
  'two threads that reserve the same words': {
    file: 'scheduler/region.js',
    from: 'memory.compareAndSet(region.used, used, used + words)',
    to: 'memory.exchange(region.used, used + words) >= 0',
    in: 'a backlog that outgrows its lane',
    as: /never started|settled 0 times/,
  },
  'a page that is claimed without a compare-and-set': {
    file: 'runtime/transport/heap.js',
    from: '!this.memory.compareAndSet(pageTable + page, 0, 1)',
    to: 'this.memory.store(pageTable + page, 1)',
    in: 'three threads contending for too few pages',
    as: /overlap|overwritten|never came back/,
  },
  'a waiter that does not look again once its wait is registered': {
    file: 'runtime/sync/bell.js',
    from: 'return this.poll() || !this.isArmed',
    to: 'return !this.isArmed',
    in: 'a barrier that one party leaves and rejoins',
    as: /waits for ever/,
  },
  'a lock that ignores a rival who got in first': {
    file: 'runtime/sync/seats.js',
    from: /memory\.compareAndSet\(([^,]+), version, [^\n]+\)/,
    to: 'memory.add($1, 1) !== undefined)',
    in: 'a mutex that three threads want',
    as: /Too many permits/,
  },
  'a message that is read after its slot has been given up': {
    file: 'runtime/sync/queue.js',
    from: /(const peeked = .+)\s+(const isClaimed = .+)/,
    to: '$2 $1',
    in: 'a full channel with two senders and two receivers',
    as: /twice|torn|overtook/,
  },
  'waiters that are not told of a death': {
    file: 'runtime/sync/bell.js',
    from: 'roll().subscribe(this.onDeath);',
    to: '',
    in: 'a mutex that three threads want',
    as: /waits for ever.+dies in/s,
  },
};

for (const [title, bug] of Object.entries(bugs)) {
  test.serial(`the explorer finds ${title}`, (t) => {
    const { file, from, to, under = CONDITIONS.plain, bound = 1 } = bug;
    const planted = loadScenarios([{ file: `dist/${file}`, from, to }])[bug.in];
    const { schedule } = t.throws(() => new Search(planted, under).exhaust(bound), {
      instanceOf: Fault,
      message: bug.as,
    });
    t.is(schedule.length, bound);
  });
}
