import { checkSignal } from '../cancel/wait.js';
import type { Task } from '../tasks/task.js';
import { notATask, TaskHandle } from '../tasks/task-handle.js';
import { type Checks, checkBoolean, checkFunction, checkLimit, checkOptions, wrongType } from '../validate.js';
import type { Items } from './feed.js';
import { type Chunk, type MapOptions, Pipeline } from './pipeline.js';

export interface StreamOptions extends MapOptions {
  /** Whether results come in the order of the input, as they do by default, or as they finish. */
  readonly ordered?: boolean | undefined;
}

/** A result, and the position of its item in the input. */
export interface Indexed<Value> {
  readonly index: number;
  readonly value: Value;
}

const MAP_CHECKS: Checks<MapOptions> = {
  concurrency: checkLimit,
  signal: checkSignal,
  onProgress: checkFunction,
};

const STREAM_CHECKS: Checks<StreamOptions> = {
  ...MAP_CHECKS,
  ordered: checkBoolean,
};

function checked<Options>(items: unknown, task: unknown, options: Options, checks: Checks<Options>): TaskHandle {
  const { [Symbol.iterator]: sync, [Symbol.asyncIterator]: async } = Object(items);
  if (typeof (async ?? sync) !== 'function') throw wrongType('items', 'an iterable or an async iterable', items);
  if (!(task instanceof TaskHandle)) throw notATask(task);
  checkOptions('options', options, checks);
  return task;
}

export async function map<Item, Returned>(
  items: Items<Item>,
  task: Task<[NoInfer<Item>], Returned>,
  options: MapOptions = {},
): Promise<Awaited<Returned>[]> {
  const pipeline = new Pipeline(items, checked(items, task, options, MAP_CHECKS), options);
  const chunks: Chunk[] = [];
  let length = 0;
  // Unordered, so that one slow item does not stop the others from being read.
  for await (const chunk of pipeline.chunks(false)) {
    chunks.push(chunk);
    length += chunk.values.length;
  }
  const results = new Array(length);
  for (const { first, values } of chunks) {
    for (let offset = 0; offset < values.length; offset++) results[first + offset] = values[offset];
  }
  return results;
}

export async function* stream<Item, Returned>(
  items: Items<Item>,
  task: Task<[NoInfer<Item>], Returned>,
  options: StreamOptions = {},
): AsyncGenerator<Indexed<Awaited<Returned>>, void, undefined> {
  const pipeline = new Pipeline(items, checked(items, task, options, STREAM_CHECKS), options);
  for await (const { first, values } of pipeline.chunks(options.ordered ?? true)) {
    for (let offset = 0; offset < values.length; offset++) {
      pipeline.throwIfCancelled();
      yield { index: first + offset, value: values[offset] as Awaited<Returned> };
    }
  }
}
