import { MessageChannel } from 'node:worker_threads';
import type { TaskId } from '../../scheduler/task-table.js';
import { coded } from '../errors.js';
import { backendFor, spawnHandle } from '../spawn.js';
import type { Spawner } from '../spawning/spawner.js';
import { NO_SETTINGS } from '../tasks/settings.js';
import type { Task } from '../tasks/task.js';
import { notATask, TaskHandle } from '../tasks/task-handle.js';
import { thisWorker } from '../this-worker.js';
import { spawnDuringImport } from '../worker/modules.js';
import { Call } from './call.js';
import { Line } from './line.js';
import { ownLine } from './runner.js';

const FOR_WORKERS_ONLY = ['priority', 'key', 'strand'] as const;
const lines = new WeakMap<Spawner, Line>();

/**
 * Like `spawn`, but the task gets a thread of its own, so it may block or loop without holding up a worker. Cancelling
 * it, or its `timeout`, stops its JavaScript by force: no `finally` runs, and its locks are given up as a dead worker's are.
 *
 * By default 64 run at once and the rest queue; see the `blocking` option. `priority`, `key` and `strand` are refused.
 * The task may call `spawnBlocking`, and ends only when those tasks have, but it may not call `spawn`.
 *
 * @example
 * const matches = await spawnBlocking(search.with({ timeout: 1000 }), pattern, text);
 */
export function spawnBlocking<Args extends unknown[], Returned>(
  task: Task<Args, Returned>,
  ...args: NoInfer<Args>
): Promise<Awaited<Returned>> {
  try {
    const call = new Call(check(task));
    const line = ownLine();
    return (line === undefined ? sendFromRuntime(call, args) : sendNested(line, call, args)) as Promise<
      Awaited<Returned>
    >;
  } catch (error) {
    return Promise.reject(error);
  }
}

function check(task: unknown): TaskHandle {
  if (!(task instanceof TaskHandle)) throw notATask(task);
  const option = FOR_WORKERS_ONLY.find((name) => task.settings[name] !== undefined);
  if (option === undefined) return task;
  const message = `Task ${task.definition.label} has a ${option}, which places it among workers; spawnBlocking uses none`;
  throw coded(TypeError, 'ERR_INVALID_ARG_VALUE', message);
}

/** A task that no worker ever sees stands in for it, so the runtime counts it, stays alive for it and closes after it. */
function sendFromRuntime(call: Call, args: unknown[]): Promise<unknown> {
  const { definition, settings } = call.task;
  const arm = (id: TaskId) => {
    const { spawner } = thisWorker.current ?? backendFor(call.task);
    // Only this thread can settle it. Its record stays `Free`, and so is taken back should the thread die.
    spawner.payloads.discard(id);
    lineOf(spawner).send(call, args, (succeeded, value) => {
      spawner.heldBack--;
      spawner.settle(id, succeeded, value);
      spawner.wake();
    });
    spawner.heldBack++;
  };
  const standIn = { ...NO_SETTINGS, runtime: settings.runtime, isShielded: true, sources: [call], arm };
  return spawnHandle(new TaskHandle(definition, [], [], standIn), []);
}

/** The runtime is already waiting for the blocking task that is calling, which waits for this one. */
function sendNested(line: Line, call: Call, args: unknown[]): Promise<unknown> {
  if (thisWorker.modules?.isImportCalling) throw spawnDuringImport();
  const promise = new Promise((resolve, reject) => {
    call.throwIfCancelled();
    call.subscribe({ onCancel: reject });
    line.send(call, args, (succeeded, value) => (succeeded ? resolve : reject)(value));
  });
  // As with `spawn`, a cancelled task that nobody awaits is no error.
  const onCancel = () => promise.catch(() => {});
  if (call.cancelled) onCancel();
  else call.subscribe({ onCancel });
  return promise;
}

function lineOf(spawner: Spawner): Line {
  let line = lines.get(spawner);
  if (line === undefined) {
    const { port1, port2: port } = new MessageChannel();
    spawner.courier.broker.post({ kind: 'blocking', port }, [port]);
    line = new Line(port1);
    lines.set(spawner, line);
  }
  return line;
}
