import assert from 'node:assert/strict';
import { current } from '../engine/thread.js';
import { excusing, IMPATIENT, party } from './party.js';

/** Unless the schedule says otherwise, a timer fires only when every thread is waiting. */
const pause = () => new Promise((resolve) => setTimeout(resolve, 1));
const isCrash = ({ code }) => code === 'ERR_WORKER_CRASHED' && current.world.threads.some(({ isDead }) => isDead);

/**
 * Threads that each make their requests at once, and hold what they get for a while. A request is how
 * many of the `total` permits it takes, and the options to wait with. `acquire` makes one.
 */
function contending({ make, acquire, total, areMortal = true }, requestsByThread) {
  return party(() => {
    const held = new Set();

    async function hold(lock, [permits, options]) {
      const guard = await excusing(
        acquire(lock, permits, options),
        (reason) => reason === IMPATIENT || isCrash(reason),
      );
      if (guard === undefined) return;
      const holding = current.note(() => {
        const holding = { permits, thread: current };
        const living = [...held.add(holding)].filter(({ thread }) => !thread.isDead);
        assert.ok(living.reduce((sum, each) => sum + each.permits, 0) <= total, 'Too many permits are held');
        return holding;
      });
      await pause();
      current.note(() => held.delete(holding));
      guard.release();
    }

    const programs = Object.entries(requestsByThread).map(([name, requests]) => [
      name,
      (lock) => Promise.all(requests.map((request) => hold(lock, request))),
    ]);
    async function latecomer(lock, { whenOver }) {
      await whenOver(...Object.keys(requestsByThread));
      await hold(lock, [total]);
      const wasAbandoned = current.note(() => [...held].some(({ permits }) => permits === total));
      if (wasAbandoned && 'poisoned' in lock) assert.ok(lock.poisoned, 'A death in the lock went unnoticed');
    }
    const contenders = Object.fromEntries(programs);
    return {
      make: (sync) => [make(sync)],
      mortals: areMortal ? contenders : {},
      immortals: { ...(!areMortal && contenders), latecomer },
    };
  });
}

const MUTEX = { make: ({ Mutex }) => new Mutex(), acquire: (mutex, _, options) => mutex.lock(options), total: 1 };
const SEMAPHORE = {
  make: ({ Semaphore }) => new Semaphore(3),
  acquire: (semaphore, permits, options) => semaphore.acquire({ permits, ...options }),
  total: 3,
};
const WRITER = 10;
const RW_LOCK = {
  make: ({ RwLock }) => new RwLock(),
  acquire: (lock, permits, options) => (permits === WRITER ? lock.write(options) : lock.read(options)),
  total: WRITER,
};

export const scenarios = {
  'a mutex that three threads want': contending(MUTEX, { a: [[1], [1]], b: [[1]], c: [[1, IMPATIENT]] }),

  'a semaphore whose large request is cancelled': contending(SEMAPHORE, {
    a: [[2], [1]],
    b: [[3, IMPATIENT], [1]],
    c: [[2]],
  }),

  'a semaphore with more threads than seats': contending(
    { ...SEMAPHORE, areMortal: false },
    { a: [[1], [3]], b: [[1], [3]], c: [[2]], d: [[1]], e: [[1]] },
  ),

  'a writer among readers': contending(RW_LOCK, { a: [[1], [WRITER]], b: [[WRITER]], c: [[1]] }),

  'a barrier that one party leaves and rejoins': party(() => {
    const rounds = [0, 1].map(() => ({ arrived: new Set(), leaders: 0 }));
    const program = (options) => async (barrier) => {
      for (const round of rounds) {
        current.note(() => round.arrived.add(current));
        const result = await excusing(barrier.wait(options), (reason) => reason === IMPATIENT);
        const { isLeader } = result ?? (await barrier.wait());
        current.note(() => {
          assert.equal(round.arrived.size, 3, 'A party left the barrier early');
          round.leaders += Number(isLeader);
        });
      }
    };
    return {
      make: ({ Barrier }) => [new Barrier(3)],
      immortals: { a: program(), b: program(IMPATIENT), c: program() },
      check: () =>
        assert.deepEqual(
          rounds.map(({ leaders }) => leaders),
          [1, 1],
        ),
    };
  }),
};
