import assert from 'node:assert/strict';
import { Arena } from '../../../dist/runtime/arena.js';
import { Heap } from '../../../dist/runtime/transport/heap.js';
import { NULL } from '../../../dist/scheduler/memory.js';
import { current } from '../engine/thread.js';

/** Two small blocks fit in a chunk of the least size, and a large one needs half as many pages again. */
const SMALL = 12;
const LARGE = 60;
const LARGEST_CHUNK_PAGES = 6;

/** Threads that allocate blocks of the sizes in their `plans`, and free the oldest live block at each `'free'`. */
function onHeap(plans) {
  return (world) => {
    const arena = new Arena(plans.length);
    const { memory } = arena;
    const live = [];

    function allocate(heap, size) {
      const start = heap.allocate(size, arena.pages - arena.pageTable);
      if (start === NULL) return;
      current.note(() => {
        const end = start + size;
        assert.ok(!live.some((other) => start < other.end && other.start < end), 'Two blocks overlap');
        // Sending a payload takes an atomic write.
        current.publishWrites();
        memory.words.fill(~start, start, end);
        live.push({ start, end });
      });
    }

    /** Returns false if there was none. */
    function freeOldest(heap) {
      const { start, end } = current.note(() => live.shift()) ?? {};
      if (start === undefined) return false;
      const isIntact = current.note(() => memory.words.subarray(start, end).every((word) => word === ~start));
      assert.ok(isIntact, 'A block was overwritten');
      heap.free(start);
      return true;
    }

    let running = plans.length;
    const threads = plans.map((plan, index) => {
      const follow = () => {
        const heap = new Heap(arena, index);
        for (const size of plan) size === 'free' ? freeOldest(heap) : allocate(heap, size);
        current.note(() => running--);
      };
      return world.start(`thread ${index}`, follow, { isMortal: true });
    });
    const deaths = () => threads.filter(({ isDead }) => isDead).length;

    world.start('the heirs', () => {
      current.blockUntil(() => running === deaths());
      const [heir] = plans.map((_, index) => new Heap(arena, index));
      while (freeOldest(heir));
    });

    return () => {
      const taken = memory.words.subarray(arena.pageTable, arena.pages).filter(Boolean).length;
      assert.ok(taken <= deaths() * LARGEST_CHUNK_PAGES, `${taken} pages never came back`);
    };
  };
}

export const scenarios = {
  'blocks freed while their chunk is filled and retired': onHeap([
    [SMALL, SMALL, SMALL, SMALL, SMALL],
    ['free', 'free', SMALL, 'free'],
  ]),

  'three threads contending for too few pages': onHeap([
    [LARGE, 'free', SMALL],
    [SMALL, LARGE, 'free'],
    [LARGE, 'free', LARGE],
  ]),
};
