/**
 * Shared memory for payloads that do not fit in their task's record.
 *
 * Payloads are short-lived and freed in roughly the order that they were made, so a thread takes a chunk of pages and
 * fills it from the front. Any thread may free a block, and the chunk goes back when its last block does. There is no
 * lock and no free list: a thread that dies in the middle of a call can strand a chunk until `strandedPages`
 * finds it, but never corrupt the heap.
 */

import { CacheLine } from '../../scheduler/layout.js';
import { type Address, type Memory, NULL } from '../../scheduler/memory.js';
import { type Arena, HeapPages, PerThread } from '../arena.js';

const enum Chunk {
  /** Blocks made minus blocks freed, once the chunk is retired; until then, just minus those freed. */
  Live,
  Pages,
  /** Blocks made. Written by the filling thread. */
  Made = CacheLine.Words,
  FirstBlock = Made + CacheLine.Words,
}

/** A block is preceded by its chunk's address. */
const BLOCK_HEADER = 1;
const MIN_CHUNK_PAGES = 4;

/** The page table's entries for pages that are taken and that no thread is filling. With no task left, they are lost. */
export function strandedPages(arena: Arena): Address[] {
  const { memory, pageTable, layout } = arena;
  const taken = new Set<Address>();
  for (let page = 0; page < HeapPages.Count; page++)
    if (memory.get(pageTable + page) !== 0) taken.add(pageTable + page);
  for (let thread = 0; thread < layout.threads; thread++) {
    const chunk = memory.load(arena.of(thread, PerThread.Chunk));
    if (chunk === NULL) continue;
    const first = pageTable + (chunk - arena.pages) / HeapPages.Words;
    const pages = Math.min(memory.get(chunk + Chunk.Pages), HeapPages.Count);
    for (let page = 0; page < pages; page++) taken.delete(first + page);
  }
  return [...taken];
}

export class Heap {
  private readonly arena: Arena;
  private readonly memory: Memory;
  /** Where this thread's current chunk is noted, so that its replacement can retire it. */
  private readonly note: Address;
  private chunk: Address;
  private next: Address = NULL;
  private end: Address = NULL;

  constructor(arena: Arena, thread: number) {
    this.arena = arena;
    this.memory = arena.memory;
    this.note = arena.of(thread, PerThread.Chunk);
    this.chunk = this.memory.load(this.note);
    this.retire();
  }

  /** Returns `NULL` if there is no room in the first `pageLimit` pages. */
  allocate(words: number, pageLimit: number): Address {
    const { memory } = this;
    const size = words + BLOCK_HEADER;
    if (this.next + size > this.end && !this.startChunk(size, pageLimit)) return NULL;
    const header = this.next;
    this.next += size;
    memory.set(header, this.chunk);
    memory.set(this.chunk + Chunk.Made, memory.get(this.chunk + Chunk.Made) + 1);
    return header + BLOCK_HEADER;
  }

  free(block: Address): void {
    this.adjust(this.memory.get(block - BLOCK_HEADER), -1);
  }

  private startChunk(words: number, pageLimit: number): boolean {
    this.retire();
    const pages = Math.max(MIN_CHUNK_PAGES, Math.ceil((Chunk.FirstBlock + words) / HeapPages.Words));
    const page = this.claimPages(pages, pageLimit);
    if (page < 0) return false;
    this.chunk = this.arena.pages + page * HeapPages.Words;
    this.next = this.chunk + Chunk.FirstBlock;
    this.end = this.chunk + pages * HeapPages.Words;
    this.memory.set(this.chunk + Chunk.Live, 0);
    this.memory.set(this.chunk + Chunk.Pages, pages);
    this.memory.set(this.chunk + Chunk.Made, 0);
    this.memory.store(this.note, this.chunk);
    return true;
  }

  private retire(): void {
    const { chunk } = this;
    if (chunk === NULL) return;
    this.chunk = this.next = this.end = NULL;
    this.memory.store(this.note, NULL);
    this.adjust(chunk, this.memory.get(chunk + Chunk.Made));
  }

  private adjust(chunk: Address, blocks: number): void {
    if (this.memory.add(chunk + Chunk.Live, blocks) !== 0) return;
    this.releasePages((chunk - this.arena.pages) / HeapPages.Words, this.memory.get(chunk + Chunk.Pages));
  }

  /** First fit, which keeps the pages in use few and warm. Returns the first page, or -1. */
  private claimPages(count: number, limit: number): number {
    const { pageTable } = this.arena;
    let run = 0;
    for (let page = 0; page < limit; page++) {
      if (this.memory.get(pageTable + page) !== 0 || !this.memory.compareAndSet(pageTable + page, 0, 1)) {
        this.releasePages(page - run, run);
        run = 0;
      } else if (++run === count) {
        return page + 1 - count;
      }
    }
    this.releasePages(limit - run, run);
    return -1;
  }

  private releasePages(first: number, count: number): void {
    for (let page = first; page < first + count; page++) this.memory.store(this.arena.pageTable + page, 0);
  }
}
