import type { LaneProducer, Taker } from './lane.js';
import { Header, type Layout, ThreadBlock } from './layout.js';
import { Mailbox } from './mailbox.js';
import type { Address, Memory } from './memory.js';
import { Parking, Status } from './parking.js';
import { producerFor } from './shared-queue.js';
import { TaskPool } from './task-pool.js';
import { Phase, type TaskId, TaskTable } from './task-table.js';

/** What any thread of a runtime can do: queue tasks, send back results and collect its own. */
export class Member {
  readonly memory: Memory;
  readonly layout: Layout;
  readonly thread: number;
  readonly table: TaskTable;
  readonly pool: TaskPool;
  readonly parking: Parking;
  readonly results: Mailbox;
  protected readonly globalLane: LaneProducer;
  private readonly readyLane: LaneProducer;
  private readonly highLane: LaneProducer;
  private readonly lowLane: LaneProducer;
  private readonly resultLanes: (LaneProducer | undefined)[];
  private readonly pinnedLanes: (LaneProducer | undefined)[];
  private readonly finished: Taker;

  constructor(memory: Memory, layout: Layout, thread: number) {
    const table = new TaskTable(memory, layout);
    this.memory = memory;
    this.layout = layout;
    this.thread = thread;
    this.table = table;
    this.pool = new TaskPool(memory, layout, table, thread);
    this.parking = new Parking(memory, layout, thread);
    this.results = new Mailbox(
      memory,
      layout,
      layout.resultQueue(thread),
      layout.thread(thread) + ThreadBlock.ResultsBell,
    );
    this.globalLane = this.laneTo(layout.globalQueue());
    this.resultLanes = new Array(layout.threads).fill(undefined);
    this.pinnedLanes = new Array(layout.workers).fill(undefined);
    this.finished = {
      take(task) {
        const phase = table.phase(task);
        return phase === Phase.Finished ? table.spawner(task) === thread : phase === Phase.Notice;
      },
    };
    this.readyLane = this.laneTo(layout.readyQueue());
    this.highLane = this.laneTo(layout.highQueue());
    this.lowLane = this.laneTo(layout.lowQueue());
  }

  /** How many of this thread's tasks wait in the global queue. */
  get backlog(): number {
    return this.globalLane.length;
  }

  /** The worker that attends to I/O, or -1. */
  get attendant(): number {
    return this.memory.load(Header.Attendant) - 1;
  }

  /** Queues a task for any worker. */
  submit(task: TaskId): void {
    this.table.offer(task);
    this.globalLane.push(task);
    this.parking.announce();
  }

  submitWithPriority(task: TaskId, priority: 'high' | 'low'): void {
    if (this.memory.get(Header.Priorities) === 0) this.memory.store(Header.Priorities, 1);
    this.table.setPriority(task, priority);
    this.requeue(task);
  }

  /** Leaves a task that this thread holds to any worker, in the shared queue for its priority. */
  requeue(task: TaskId): void {
    this.handOver(task, this.laneFor(task));
    this.parking.announce();
  }

  /** Queues a task if it is still waiting. */
  release(task: TaskId): void {
    if (this.table.claimWaiting(task, this.thread)) this.submitReady(task);
  }

  /** Queues a waiting task that this thread has claimed. The attendant looks after those that it queues itself. */
  submitReady(task: TaskId): void {
    const home = this.table.home(task);
    if (home >= 0) {
      this.takeInHand(task);
      this.pin(task, home);
      return;
    }
    this.handOver(task, this.readyLane);
    const { attendant } = this;
    if (attendant === this.thread) return;
    if (attendant >= 0) this.parking.wake(attendant, Status.Resting);
    this.parking.announce();
  }

  /** Queues a task that only `worker` may run. */
  pin(task: TaskId, worker: number): void {
    this.table.offerTo(task, worker);
    this.remindWorker(task, worker);
  }

  /** Returns a task, whose body now holds its outcome, to its spawner. */
  finish(task: TaskId): void {
    this.table.finish(task, this.thread);
    this.remindSpawner(task);
  }

  /** One of this thread's tasks that has finished elsewhere, a notice, or `NULL`. Release a task before the next. */
  nextResult(): TaskId {
    return this.results.pop(this.finished);
  }

  /** The three reminders add a hint and change no state, so they are safe to repeat. */
  remind(task: TaskId): void {
    this.laneFor(task).push(task);
    this.parking.announce();
  }

  remindWorker(task: TaskId, worker: number): void {
    this.pinnedLanes[worker] ??= this.laneTo(this.layout.pinnedQueue(worker));
    this.pinnedLanes[worker].push(task);
    this.ring(worker, ThreadBlock.PinnedBell);
  }

  remindSpawner(task: TaskId): void {
    this.tell(this.table.spawner(task), task);
  }

  /** Has `record` come out of a thread's `nextResult`. */
  tell(thread: number, record: TaskId): void {
    this.resultLanes[thread] ??= this.laneTo(this.layout.resultQueue(thread));
    this.resultLanes[thread].push(record);
    this.ring(thread, ThreadBlock.ResultsBell);
  }

  /** Makes a thread look at one of its mailboxes. */
  ring(thread: number, bell: ThreadBlock.ResultsBell | ThreadBlock.PinnedBell): void {
    const address = this.layout.thread(thread) + bell;
    if (this.memory.load(address) === 0) this.memory.store(address, 1);
    this.parking.wake(thread, Status.Resting);
  }

  /** Call before a change of state whose hint `recover` could not otherwise know to repeat. */
  protected takeInHand(task: TaskId): void {
    this.memory.set(this.layout.thread(this.thread) + ThreadBlock.InHand, task);
  }

  /** Gives up a claimed task. */
  protected handOver(task: TaskId, lane: LaneProducer): void {
    this.takeInHand(task);
    this.table.offer(task);
    lane.push(task);
  }

  private laneFor(task: TaskId): LaneProducer {
    const priority = this.table.priority(task);
    return priority === 'high' ? this.highLane : priority === 'low' ? this.lowLane : this.globalLane;
  }

  protected laneTo(queue: Address): LaneProducer {
    return producerFor(this.memory, this.layout, queue, this.thread);
  }
}
