/**
 * Node reports an unhandled rejection a moment after the task that left it has returned, and by then the program may be
 * ending. So before idle workers are stopped, each is given a turn of its event loop.
 */

import { performance } from 'node:perf_hooks';
import type { Address, Memory } from '../../scheduler/memory.js';

/** For a worker that a stray callback is keeping busy. A guess. */
const PATIENCE_MS = 1000;

/** Asks for the turns. Returns the words that the workers set once they have had them. */
type Ask = () => Address[];

const atExit = new Set<LastWords>();
let isListening = false;

export class LastWords {
  constructor(
    private readonly memory: Memory,
    private readonly ask: Ask,
  ) {
    if (!isListening) process.on('exit', LastWords.hearAll);
    isListening = true;
    atExit.add(this);
  }

  private static hearAll(): void {
    for (const lastWords of atExit) {
      for (const [word, ms] of lastWords.waits()) lastWords.memory.wait(word, 0, ms);
    }
  }

  async hear(): Promise<void> {
    for (const [word, ms] of this.waits()) await Atomics.waitAsync(this.memory.words, word, 0, ms).value;
  }

  forgo(): void {
    atExit.delete(this);
  }

  private *waits(): Generator<[Address, number]> {
    const deadline = performance.now() + PATIENCE_MS;
    for (const word of this.ask()) yield [word, Math.max(0, deadline - performance.now())];
  }
}
