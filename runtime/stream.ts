import { Group } from './cancel/scope.js';
import { SHIELDED } from './cancel/wait.js';
import { describe, registerHandle } from './codec/handles.js';
import { Channel } from './sync/channel.js';
import { evenAtTopLevel } from './sync/top-level.js';
import type { Task } from './tasks/task.js';
import { notATask, TaskHandle } from './tasks/task-handle.js';
import type { Wrapper } from './tasks/wrapper.js';
import { wrongType } from './validate.js';

/** How far a generator may run ahead of its consumer. */
const WINDOW = 16;

/** Sends on what a task yields. */
class Outlet implements Wrapper {
  constructor(private readonly channel: Channel) {}

  [describe]() {
    return ['Outlet', this.channel] as const;
  }

  async around(call: () => unknown): Promise<void> {
    const values = await call();
    if (
      typeof values !== 'object' ||
      values === null ||
      !(Symbol.asyncIterator in values || Symbol.iterator in values)
    ) {
      throw wrongType('What a streamed task returns', 'a generator or another iterable', values);
    }
    for await (const value of values as AsyncIterable<unknown>) await this.channel.send(value);
  }
}

registerHandle<Channel>('Outlet', (channel) => new Outlet(channel));

/**
 * Runs a generator task, from the first `next`, and gives its values with backpressure. Leaving the loop early cancels
 * the task, which runs its `finally`, and waits for it to stop.
 *
 * @example
 * for await (const line of stream(readLines, 'access.log')) console.log(line);
 */
export async function* stream<Args extends unknown[], Value>(
  task: Task<Args, AsyncIterable<Value> | Iterable<Value> | Promise<AsyncIterable<Value> | Iterable<Value>>>,
  ...args: NoInfer<Args>
): AsyncGenerator<Value, void, undefined> {
  if (!(task instanceof TaskHandle)) throw notATask(task);
  const channel = evenAtTopLevel(() => new Channel<Value>(WINDOW));
  const options = task.settings.isShielded ? SHIELDED : {};
  const group = new Group(options);
  const ended = group.spawn(task.wrappedIn(new Outlet(channel)), args);
  // Not left to the `finally`, which never runs if the consumer just drops the stream.
  const stopped = group.join();
  const close = () => channel.close();
  ended.then(close, close);
  try {
    yield* channel.values(options);
    await ended;
  } finally {
    // A generator that has finished may have left children, which are not to be cancelled.
    if (!channel.closed) group.cancel();
    await stopped;
  }
}
