import test from 'ava';
import * as fc from 'fast-check';
import { Heap } from '../dist/runtime/transport/heap.js';
import { NULL } from '../dist/scheduler/memory.js';
import { HeapPages } from './scheduler/constants.js';
import { atEveryStep, SteppedMemory } from './scheduler/stepped-memory.js';

const PAGES = 16;
/** Two of these do not fit in one chunk of the least size. */
const LARGE = 3 * HeapPages.Words;
const THREAD_WORDS = 32;
const PAGE_TABLE = 3 * THREAD_WORDS;
const FIRST_PAGE = PAGE_TABLE + PAGES;

/** A small heap with two threads. Each block is marked at both ends, and checked when it is freed. */
class Bench {
  words = new Int32Array(new SharedArrayBuffer((FIRST_PAGE + PAGES * HeapPages.Words) * 4));
  blocks = new Set();
  threads = [this.join(0), this.join(1)];

  /** Starts a thread, which retires the chunk of any predecessor. */
  join(thread) {
    const memory = new SteppedMemory(this.words.buffer);
    const of = (owner, field) => (owner + 1) * THREAD_WORDS + field;
    return { memory, heap: new Heap({ memory, of, pageTable: PAGE_TABLE, pages: FIRST_PAGE }, thread) };
  }

  allocate({ heap }, size, limit = PAGES) {
    const start = heap.allocate(size, limit);
    if (start === NULL) return undefined;
    const block = { start, last: start + size - 1 };
    for (const other of this.blocks) {
      if (start <= other.last && other.start <= block.last) throw new Error('Two blocks overlap');
    }
    this.words[start] = this.words[block.last] = ~start;
    this.blocks.add(block);
    return block;
  }

  free({ heap }, block) {
    const { start, last } = block;
    if (this.words[start] !== ~start || this.words[last] !== ~start) throw new Error('A block was overwritten');
    this.blocks.delete(block);
    heap.free(start);
  }

  /** Frees every block and replaces both threads. Returns how many pages are still taken. */
  close() {
    const [heir] = [this.join(0), this.join(1)];
    for (const block of this.blocks) this.free(heir, block);
    return this.pagesTaken;
  }

  get pagesTaken() {
    return this.words.subarray(PAGE_TABLE, FIRST_PAGE).filter(Boolean).length;
  }
}

test('a chunk goes back once it is retired and its last block is freed, by any thread', (t) => {
  const bench = new Bench();
  const [maker, reader] = bench.threads;
  const [first, second] = [bench.allocate(maker, 10), bench.allocate(maker, 10)];
  const chunkPages = bench.pagesTaken;
  bench.free(reader, first);
  bench.join(0);
  t.is(bench.pagesTaken, chunkPages);
  bench.free(reader, second);
  t.is(bench.pagesTaken, 0);
});

test('a request that does not fit under the page limit is refused and takes nothing', (t) => {
  const bench = new Bench();
  const [thread] = bench.threads;
  t.is(bench.allocate(thread, 8 * HeapPages.Words, 8), undefined);
  t.is(bench.pagesTaken, 0);
  t.truthy(bench.allocate(thread, 8 * HeapPages.Words, 9));
});

test('blocks never overlap, and every page comes back, whatever the order of calls', async (t) => {
  const size = fc.oneof(fc.integer({ min: 1, max: 100 }), fc.integer({ min: 1, max: 2 * LARGE }));
  const calls = fc.array(fc.tuple(fc.nat(1), size, fc.boolean()), { maxLength: 60, size: 'max' });
  const property = fc.property(calls, (sequence) => {
    const bench = new Bench();
    for (const [thread, number, isFree] of sequence) {
      const block = [...bench.blocks][number % bench.blocks.size];
      if (isFree && block) bench.free(bench.threads[thread], block);
      else bench.allocate(bench.threads[thread], number);
    }
    return bench.close() === 0;
  });
  await t.notThrowsAsync(fc.assert(property, { seed: 1, numRuns: 100 }));
});

/** One thread retires a chunk, fills and releases others, while its rival frees a block and takes chunks of its own. */
function contest() {
  const bench = new Bench();
  const [thread, other] = bench.threads;
  const [mine, theirs] = [bench.allocate(thread, 10), bench.allocate(thread, LARGE)];
  const operation = () => {
    bench.allocate(thread, LARGE);
    bench.free(thread, mine);
  };
  const rival = () => {
    bench.free(other, theirs);
    while (bench.allocate(other, LARGE));
  };
  return { bench, memory: thread.memory, operation, rival };
}

test('a thread that pauses at any step loses no page and shares none', (t) => {
  atEveryStep((step) => {
    const { bench, memory, operation, rival } = contest();
    const paused = memory.pause(step, operation, rival);
    t.is(bench.close(), 0, `step ${step}`);
    return paused;
  });
});

test('a thread that dies at any step strands one chunk at most, and corrupts nothing', (t) => {
  atEveryStep((step) => {
    const { bench, memory, operation, rival } = contest();
    const chunkPages = bench.pagesTaken;
    const died = memory.kill(step, operation);
    rival();
    bench.allocate(bench.join(0), LARGE);
    t.true(bench.close() <= chunkPages, `step ${step}`);
    return died;
  });
});
