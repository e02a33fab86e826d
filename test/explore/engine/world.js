/**
 * One run of a scenario.
 *
 * Left alone, each thread runs until it has nothing to do, and then the first in line that can go on does. A schedule
 * is a list of departures from that: at some step, another thread runs instead or the running one dies. A preempted
 * thread goes to the back of the line, so it stays stopped for as long as any other has work.
 */

import { Readiness, Thread } from './thread.js';

export const DEATH = -1;
/** A thread that takes this many steps in a row is taken to be spinning, and makes way. */
const QUANTUM = 1500;
const MAX_STEPS = 60_000;

export class World {
  /** The latest. Runs never overlap. */
  static current;
  threads = [];
  /** The departures that could follow the schedule's last. */
  options = [];
  /** What happened, if it was asked for. */
  story;
  /** Pending waits, by word. */
  waits = new Map();
  buffers = [];
  #line = [];
  #schedule;
  #taken = 0;
  #sharing;
  #step = 0;
  #turnBegan = 0;
  #successor;

  constructor(conditions, schedule, sharing, story) {
    this.conditions = conditions;
    this.#schedule = schedule;
    this.#sharing = sharing;
    this.story = story;
    World.current = this;
  }

  /** `body` is the thread's first event. A thread calls this inside a `note`. */
  start(name, body, { isMortal = false } = {}) {
    const thread = new Thread(this, name, body, isMortal);
    thread.id = this.threads.push(thread) - 1;
    this.#line.push(thread);
    return thread;
  }

  /** Returns when no thread can go on. */
  run() {
    for (let thread = this.#choose(); thread !== undefined; thread = this.#choose()) {
      this.story?.push(`${thread.name} runs`);
      this.#turnBegan = this.#step;
      thread.run();
    }
  }

  /** Asked before each step that another thread might notice. */
  mayProceed(thread, access) {
    const isShared = access.word === undefined || this.#sharing.note(thread.id, access);
    const departure = this.#advance();
    if (departure === DEATH) return this.#kill(thread);
    if (departure !== undefined) return this.#preempt(thread, this.threads[departure]);
    if (this.#step - this.#turnBegan > QUANTUM) return this.#preempt(thread, undefined);
    if (this.#taken < this.#schedule.length) return true;

    // To die before a read is the same as to die before the next write.
    if (thread.isMortal && access.isWrite) this.options.push({ step: this.#step, to: DEATH });
    if (isShared && this.#step > this.#turnBegan + 1) this.#offerAllBut(thread);
    return true;
  }

  #choose() {
    const successor = this.#successor;
    this.#successor = undefined;
    if (successor !== undefined) return successor;
    const departure = this.#advance();
    if (departure !== undefined) return this.threads[departure];
    const usual =
      this.#line.find(({ readiness }) => readiness === Readiness.Ready) ??
      this.#line.find(({ readiness }) => readiness === Readiness.OnTimeout);
    if (this.#taken === this.#schedule.length) this.#offerAllBut(usual);
    if (usual?.readiness === Readiness.OnTimeout) this.#sendToBack(usual);
    return usual;
  }

  /** Returns the departure that is due, if one is. */
  #advance() {
    if (++this.#step > MAX_STEPS) throw new Error('Livelock: the threads never came to rest');
    return this.#schedule[this.#taken]?.step === this.#step ? this.#schedule[this.#taken++].to : undefined;
  }

  #offerAllBut(thread) {
    for (const other of this.threads) {
      if (other === thread || other.readiness === Readiness.Blocked) continue;
      this.options.push({ step: this.#step, to: other.id });
    }
  }

  #preempt(thread, successor) {
    this.story?.push(`${thread.name} is preempted in ${whereabouts()}`);
    if (successor === undefined) thread.publishWrites();
    this.#sendToBack(thread);
    this.#successor = successor;
    return false;
  }

  #kill(thread) {
    this.story?.push(`${thread.name} dies in ${whereabouts()}`);
    thread.publishWrites();
    thread.isDead = true;
    return false;
  }

  #sendToBack(thread) {
    this.#line.push(...this.#line.splice(this.#line.indexOf(thread), 1));
  }
}

function whereabouts() {
  const frames = new Error().stack.split('\n').filter((frame) => !/[\\/]engine[\\/]/.test(frame));
  return frames.flatMap((frame) => /at (?:new )?(\S+)/.exec(frame)?.[1] ?? []).join(' < ');
}
