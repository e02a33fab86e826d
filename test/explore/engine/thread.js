/**
 * A simulated thread: an event loop, and a log of all that it has learned from outside.
 *
 * JavaScript cannot set a call stack aside, so a thread that must stop in mid-call is unwound by an exception and
 * thrown away. To go on, it starts again from nothing and is answered from its log until that runs out. So a thread's
 * code must be deterministic, and may touch what outlives it only inside a `step`.
 */

const UNWOUND = Symbol('unwound');
const IDLE = -1;

export const Readiness = { Blocked: 0, OnTimeout: 1, Ready: 2 };

/** Steps that touch no word: the one matters to no other thread, and the other to all. */
const PRIVATE = { word: undefined, isWrite: false };
const PUBLIC = { word: undefined, isWrite: true };

/** The thread whose code is running. */
export let current;

export class Thread {
  isDead = false;
  /** Plain writes that other threads cannot see yet. */
  heldWrites = [];
  /** The rest is rebuilt by each replay. */
  clock;
  ticks;
  microtasks;
  #watches;
  #cursor;
  #log = [];
  #isUnwound = true;
  #blocker;
  #failure;
  #mayTimeOut = false;

  constructor(world, name, body, isMortal) {
    Object.assign(this, { world, name, body, isMortal });
  }

  get readiness() {
    if (this.isDead) return Readiness.Blocked;
    if (this.#isUnwound && this.#blocker === undefined) return Readiness.Ready;
    const watches = this.#isUnwound ? [this.#blocker] : this.#watches;
    if (watches.some(({ isReady }) => isReady())) return Readiness.Ready;
    return watches.some(({ due }) => due !== undefined) ? Readiness.OnTimeout : Readiness.Blocked;
  }

  /** Runs until the thread is idle, blocked, preempted or dead. */
  run() {
    current = this;
    this.#mayTimeOut = this.readiness === Readiness.OnTimeout;
    try {
      if (this.#isUnwound) this.#restart();
      while (this.#turn() || this.#cursor < this.#log.length);
      this.publishWrites();
    } catch (error) {
      if (!this.#isUnwound) throw error;
      if (this.#failure !== undefined) throw this.#failure;
    } finally {
      current = undefined;
    }
  }

  /** Returns what `action` returns. It is called once, however often the thread is replayed. */
  step(access, action) {
    if (this.#isUnwound) throw UNWOUND;
    if (this.#cursor < this.#log.length) {
      const entry = this.#log[this.#cursor++];
      if (entry.word !== access.word) this.fail(new Error(`${this.name} did something else when it was replayed`));
      return entry.result;
    }
    try {
      if (access !== PRIVATE && !this.world.mayProceed(this, access)) this.#unwind();
      const result = action();
      this.#cursor = this.#log.push({ word: access.word, result });
      return result;
    } catch (error) {
      if (error === UNWOUND) throw error;
      this.fail(error);
    }
  }

  /** Ends the run, whatever `catch` clauses are in the way. */
  fail(error) {
    if (!this.#isUnwound) this.#failure = error;
    this.#unwind();
  }

  /** For what no other thread can notice, but a replay must not repeat. */
  once(action) {
    return this.step(PRIVATE, action);
  }

  /** Records or checks something on the scenario's behalf. */
  note(action) {
    return this.step(PUBLIC, action);
  }

  /** Blocks the thread, and its event loop. A wait that has a timeout may end at any moment. */
  blockUntil(isReady, timeoutMs) {
    const isOver = this.once(() => {
      this.publishWrites();
      const isOver = isReady();
      this.#blocker = isOver || this.#takeTimeout() ? undefined : { isReady, due: timeoutMs };
      if (this.#blocker !== undefined) this.#unwind();
      return isOver;
    });
    if (!isOver) this.clock += timeoutMs;
  }

  /** Has the event loop call back once `isReady` holds. */
  when(isReady, callback, due) {
    const watch = { isReady, callback, due };
    this.#watches.push(watch);
    return watch;
  }

  after(ms, callback) {
    const due = this.clock + ms;
    return this.when(() => this.clock >= due, callback, due);
  }

  cancel(watch) {
    this.#watches = this.#watches.filter((other) => other !== watch);
  }

  publishWrites() {
    for (const { words, address, value } of this.heldWrites) words[address] = value;
    this.heldWrites.length = 0;
  }

  #restart() {
    Object.assign(this, { clock: 1, ticks: [], microtasks: [() => this.body(this)] });
    this.#watches = [];
    this.#cursor = 0;
    this.#isUnwound = false;
  }

  /** Returns false if there was no event. */
  #turn() {
    const { ticks, microtasks } = this;
    while (ticks.length + microtasks.length > 0) {
      while (ticks.length > 0) ticks.shift()();
      while (microtasks.length > 0) microtasks.shift()();
    }
    const index = this.once(() => this.#nextEvent());
    if (index === IDLE) return false;
    const [{ callback, due = 0 }] = this.#watches.splice(index, 1);
    this.clock = Math.max(this.clock, due);
    ticks.push(callback);
    return true;
  }

  #nextEvent() {
    const index = this.#watches.findIndex(({ isReady }) => isReady());
    if (index !== IDLE || !this.#takeTimeout()) return index;
    const soonest = Math.min(...this.#watches.map(({ due = Infinity }) => due));
    return this.#watches.findIndex(({ due }) => due === soonest);
  }

  #takeTimeout() {
    const mayTimeOut = this.#mayTimeOut;
    this.#mayTimeOut = false;
    return mayTimeOut;
  }

  #unwind() {
    this.#isUnwound = true;
    throw UNWOUND;
  }
}
