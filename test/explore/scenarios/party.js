/** Threads that share channels and locks. All of `runtime/sync` is the shipped code, but for the depot. */

import assert from 'node:assert/strict';
import { describe, reviveHandle } from '../../../dist/runtime/codec/handles.js';
import { current } from '../engine/thread.js';

const SYNC = 'test/explore/scenarios/sync.js';
const PER_THREAD = /scenarios\/sync\.js|runtime\/(sync\/|roll\.js)/;

/** Options for a wait that is cancelled when the event loop next turns. */
export const IMPATIENT = {
  watch(cancel) {
    const timer = setImmediate(() => cancel(IMPATIENT));
    return () => clearImmediate(timer);
  },
};

/** Resolves to `otherwise` if the promise rejects for a reason that `isExpected`. */
export function excusing(promise, isExpected, otherwise) {
  return promise.catch((reason) => (isExpected(reason) ? otherwise : Promise.reject(reason)));
}

function newDepot() {
  const shelves = new Map();
  const keyOf = (state, index) => `${state.register()} ${index}`;
  const atDepot = (action) => (state, index, letter) => {
    const key = keyOf(state, index);
    return current.note(() => action(key, letter));
  };
  const read = atDepot((key) => shelves.get(key));
  return {
    summon() {},
    deposit: atDepot((key, letter) => shelves.set(key, letter)),
    discard: atDepot((key) => shelves.delete(key)),
    fetch: (_, state, index) => read(state, index) ?? assert.fail('The depot does not have the message'),
  };
}

/** Puts each of the primitive's counters just short of a wrap. */
function startAt(origin, realm, [kind, [buffer]]) {
  const words = new Int32Array(buffer);
  if (kind === 'Channel' || kind === 'Broadcast') {
    const { Word } = realm.load('dist/runtime/sync/ring.js');
    for (const word of [Word.Head, Word.KnownHead, Word.Tail, Word.SpillEnd]) words[word] = origin;
    words[Word.Era] = origin >>> 30;
  } else if (kind !== 'Barrier') {
    const { Word } = realm.load('dist/runtime/sync/seats.js');
    words[Word.Version] = words[Word.LastTicket] = origin;
  }
}

/**
 * `plan()` gives `make`, which returns the primitives; `mortals` and `immortals`, the threads' programs by name; and
 * `check`. A program's last argument has this thread's `select`, and `whenOver`, which waits for threads to end or die.
 */
export function party(plan) {
  return (world, realm) => {
    const { make, mortals = {}, immortals = {}, check = () => {} } = plan();
    const threads = new Map();
    const finished = new Set();
    const isOver = (name) => finished.has(name) || threads.get(name).isDead;
    const whenOver = (...names) => new Promise((resolve) => current.when(() => names.every(isOver), resolve));
    world.depot = newDepot();

    function invite(name, program, rollBuffer, descriptions) {
      const attend = () => {
        const sync = realm.load(SYNC, PER_THREAD);
        sync.joinRoll(rollBuffer);
        // Using a class loads it, which registers this thread's way to revive it.
        const primitives = descriptions.map(([kind, description]) => sync[kind] && reviveHandle(kind, description));
        program(...primitives, { select: (...args) => sync.select(...args), whenOver }).then(
          () => current.note(() => finished.add(name)),
          (error) => current.fail(error),
        );
      };
      threads.set(name, world.start(name, attend, { isMortal: name in mortals }));
    }

    world.start('host', () => {
      const sync = realm.load(SYNC, PER_THREAD);
      const roll = sync.roll();
      const descriptions = make(sync).map((primitive) => primitive[describe]());
      current.note(() => {
        current.publishWrites();
        for (const description of descriptions) startAt(world.conditions.origin, realm, description);
        for (const entry of Object.entries({ ...mortals, ...immortals }))
          invite(...entry, roll.memory.buffer, descriptions);
      });
      for (const thread of threads.values()) {
        current.when(
          () => thread.isDead,
          () => roll.strike(sync.nameOfThread(thread.id)),
        );
      }
    });

    return () => {
      for (const name of threads.keys()) assert.ok(isOver(name), `Thread ${name} waits for ever`);
      check(new Set([...threads.keys()].filter((name) => threads.get(name).isDead)));
    };
  };
}
