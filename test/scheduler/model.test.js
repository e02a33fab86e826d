import test from 'ava';
import * as fc from 'fast-check';
import { NULL } from '../../dist/scheduler/memory.js';
import { CAPACITY, ORIGINS, Rig } from './rig.js';

/** One worker, the host, and a thief that spawns nothing, as plain arrays. A stolen task leaves a gap. */
class Model {
  local = [];
  spilled = [];
  submitted = [];
  pinned = [];

  push(task) {
    if (this.local.length === CAPACITY) this.spilled.push(...this.local.splice(0, CAPACITY / 2).filter(Boolean));
    this.local.push(task);
  }

  pop(actual) {
    while (this.local.at(-1) === NULL) this.local.pop();
    return this.local.pop() ?? this.pinned.shift() ?? this.#popGlobal(actual) ?? NULL;
  }

  steal(actual) {
    const oldest = this.local.findIndex(Boolean);
    return this.#popGlobal(actual) ?? (oldest < 0 ? NULL : this.local.splice(oldest, 1, NULL)[0]);
  }

  get hasWork() {
    return [...this.local, ...this.spilled, ...this.submitted].some(Boolean);
  }

  /** Either lane may go first. */
  #popGlobal(actual) {
    return this.spilled[0] === actual ? this.spilled.shift() : (this.submitted.shift() ?? this.spilled.shift());
  }
}

test('any sequence of operations gives the tasks that a sequential model does', async (t) => {
  const names = fc.array(fc.constantFrom('push', 'push', 'push', 'submit', 'pin', 'pop', 'steal', 'collect'), {
    maxLength: 100,
    size: 'max',
  });
  const property = fc.property(fc.constantFrom(...ORIGINS), names, (origin, sequence) => {
    const rig = new Rig({ origin });
    const [owner, thief] = rig.workers;
    const model = new Model();
    const claim = (worker, how) => {
      const task = worker.next();
      if (task !== model[how](task)) throw new Error(`A ${how} gave the wrong task`);
      if (task !== NULL) rig.run(worker, task);
    };
    const operations = {
      push: () => model.push(rig.spawn(owner)),
      submit: () => model.submitted.push(rig.spawn(rig.host)),
      pin: () => model.pinned.push(rig.spawn(rig.host, owner.thread)),
      pop: () => claim(owner, 'pop'),
      steal: () => claim(thief, 'steal'),
      collect: () => {
        for (const member of [owner, rig.host]) {
          const task = member.nextResult();
          if (task !== NULL) rig.settle(member, task);
        }
      },
    };
    for (const name of sequence) {
      operations[name]();
      if (thief.hasWork() !== model.hasWork) throw new Error(`hasWork is wrong after a ${name}`);
    }
    rig.runUntilQuiet();
    return rig.faults().length === 0;
  });
  await t.notThrowsAsync(fc.assert(property, { seed: 1, numRuns: 300 }));
});
