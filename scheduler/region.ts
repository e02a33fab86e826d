import type { Region } from './layout.js';
import { type Address, type Memory, NULL } from './memory.js';

/** Takes zeroed words from a region for good. Returns `NULL` when they do not fit. */
export function reserve(memory: Memory, region: Region, words: number): Address {
  for (;;) {
    const used = memory.load(region.used);
    if (used + words > region.words) return NULL;
    if (memory.compareAndSet(region.used, used, used + words)) return region.start + used;
  }
}
