import { Random } from '../../soak/random.js';
import { World } from './world.js';

/** Which threads have read and written each word, in any run so far. A thread is stopped only before a shared one. */
class Sharing {
  /** Goes up whenever there is more to know. */
  version = 0;
  #users = new Map();

  note(thread, { word, isWrite, isFence }) {
    let users = this.#users.get(word);
    if (users === undefined) {
      users = { all: 0, writers: 0 };
      this.#users.set(word, users);
    }
    const own = 1 << thread;
    if (!((isWrite ? users.writers : users.all) & own)) {
      users.all |= own;
      if (isWrite) users.writers |= own;
      if (users.all !== own && users.writers !== 0) this.version++;
    }
    return isFence || ((isWrite ? users.all : users.writers) & ~own) !== 0;
  }
}

/** A run that went wrong. Its message tells the story. */
export class Fault extends Error {
  constructor(cause, schedule, story) {
    super([cause.message, ...story, `Schedule: ${JSON.stringify(schedule)}`].join('\n  '), { cause });
    this.schedule = schedule;
  }
}

/** A scenario is a function that starts threads in a `World`, and returns what checks it once they are at rest. */
export class Search {
  runs = 0;
  #sharing = new Sharing();

  constructor(scenario, conditions) {
    this.scenario = scenario;
    this.conditions = conditions;
  }

  /** Tries every schedule of up to `bound` departures. */
  exhaust(bound) {
    const visit = (schedule, left) => {
      const options = this.run(schedule);
      if (left > 0) for (const option of options) visit([...schedule, option], left - 1);
    };
    // A word that turns out to be shared makes new places to stop in runs that have been made already.
    for (let depth = 0; depth <= bound; depth++) {
      for (let known; known !== this.#sharing.version; visit([], depth)) known = this.#sharing.version;
    }
  }

  /** Tries `count` random schedules of `bound` departures, and their beginnings. */
  sample(bound, count, seed) {
    const first = this.run([]);
    const random = new Random(seed);
    for (let walk = 0; walk < count; walk++) {
      let [schedule, options] = [[], first];
      while (schedule.length < bound && options.length > 0) {
        schedule = [...schedule, random.pick(options)];
        options = this.run(schedule);
      }
    }
  }

  /** Returns the departures that could come next, or throws a `Fault`. */
  run(schedule, story) {
    this.runs++;
    const world = new World(this.conditions, schedule, this.#sharing, story);
    try {
      const check = this.scenario(world);
      world.run();
      check();
    } catch (error) {
      if (story !== undefined) throw new Fault(error, schedule, story);
      this.run(schedule, []);
      throw new Error('A run failed, and then passed when it was repeated', { cause: error });
    }
    return world.options;
  }
}
