export interface Timed {
  readonly clock: number;
}

/** The threads that can run, as a binary heap with the earliest first. A thread's clock stands still while it is here. */
export class Agenda<Thread extends Timed> {
  private readonly heap: Thread[] = [];

  add(thread: Thread): void {
    const { heap } = this;
    let index = heap.length;
    for (let parent = (index - 1) >> 1; index > 0 && heap[parent].clock > thread.clock; parent = (index - 1) >> 1) {
      heap[index] = heap[parent];
      index = parent;
    }
    heap[index] = thread;
  }

  /** The earliest thread, if its clock is before `time`. */
  takeBefore(time: number): Thread | undefined {
    const { heap } = this;
    if (heap.length === 0 || heap[0].clock >= time) return undefined;
    const earliest = heap[0];
    const last = heap.pop() as Thread;
    if (heap.length === 0) return last;
    let index = 0;
    for (let child = 1; child < heap.length; child = 2 * index + 1) {
      if (child + 1 < heap.length && heap[child + 1].clock < heap[child].clock) child++;
      if (heap[child].clock >= last.clock) break;
      heap[index] = heap[child];
      index = child;
    }
    heap[index] = last;
    return earliest;
  }
}
