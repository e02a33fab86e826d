/**
 * The tasks that run a server. They name it by the key of a loan, which is a small integer, so that an idle connection
 * costs only a task record. A worker that has not heard of the key, such as a replacement, borrows the `Plan`.
 */

import { AsyncResource } from 'node:async_hooks';
import type { Backend } from '../backend.js';
import { RuntimeClosedError, WorkerCrashedError } from '../errors.js';
import type { Address } from '../net/address.js';
import { dispatch } from '../net/dispatch.js';
import type { Socket } from '../net/socket.js';
import { currentBackend } from '../spawn.js';
import { boundValues } from '../tasks/binding.js';
import { type Task, task } from '../tasks/task.js';
import type { TaskHandle } from '../tasks/task-handle.js';
import { thisWorker } from '../this-worker.js';
import type { Snapshot } from '../transport/protocol.js';
import { Context } from '../worker/context.js';
import type { Executor } from '../worker/executor.js';
import { workerLocal } from '../worker-local.js';
import { prepare } from './app.js';
import { Ledger } from './ledger.js';
import { Site } from './site.js';

export type Plan = readonly [app: TaskHandle, ledger: SharedArrayBuffer, address: Address, origin: number];

/** A server that has closed keeps its key, as `null`, for connections that were on their way. */
type Sites = Map<number, Site | Promise<Site> | null>;

const sites = workerLocal<Sites>(
  () => new Map(),
  (all) => Promise.all([...all.keys()].map((key) => stopHttpApp.fn(key, Infinity))),
);

export function handleOf(task: Task): TaskHandle {
  return task as unknown as TaskHandle;
}

function planOf(key: number): Plan {
  return boundValues(currentBackend().spawner.payloads.loans.borrow(key) as Snapshot) as unknown as Plan;
}

async function build(key: number): Promise<Site> {
  const { modules, scheduler } = thisWorker.current as Executor;
  const [app, buffer, address, origin] = planOf(key);
  // A connection is parked from its last handler's context, whose task-locals its next request must not inherit.
  const context = new AsyncResource('PilferHttp');
  const makeApp = await modules.find(app.definition);
  const made = await Reflect.apply(makeApp, new Context(scheduler.thread), app.boundArguments());
  const leave = ({ endpoint }: Socket) => {
    endpoint.leave();
    dispatch(handleOf(httpRequest), [endpoint.handle, origin, undefined], [key], true);
  };
  const park = (socket: Socket) => context.runInAsyncScope(leave, undefined, socket);
  return new Site(await prepare(made, address), { ledger: new Ledger(buffer), origin, park });
}

/** An app that fails to start on a replacement worker is tried again for the next connection. */
function siteFor(key: number): Site | Promise<Site> | null {
  const all = sites.get();
  const known = all.get(key);
  if (known !== undefined) return known;
  const building = build(key);
  all.set(key, building);
  building.then(
    (site) => all.get(key) === building && all.set(key, site),
    () => all.get(key) === building && all.delete(key),
  );
  return building;
}

export const startHttpApp = task(import.meta, async (key: number): Promise<void> => {
  await siteFor(key);
});

export const httpConnection = task(import.meta, async (key: number, socket: Socket): Promise<void> => {
  await (await siteFor(key))?.open(socket);
});

export const httpRequest = task(import.meta, (socket: Socket, key: number) => {
  const site = siteFor(key);
  if (site instanceof Site) return site.resume(socket);
  return site?.then((built) => built.resume(socket));
});

const stopHttpApp = task(import.meta, async (key: number, timeout: number): Promise<void> => {
  const all = sites.get();
  // Whoever wanted it has been told why it did not start.
  const site = await Promise.resolve(all.get(key)).catch(() => undefined);
  try {
    await site?.close(timeout);
  } finally {
    all.set(key, null);
  }
});

/** Resolves when every worker's connections have ended, which is by `timeout`, and its app has closed. */
export async function stopApps(backend: Backend, key: number, timeout: number): Promise<void> {
  try {
    await backend.onEachWorker(handleOf(stopHttpApp).using({ isShielded: true }), [key, timeout]);
  } catch (error) {
    // A dead worker's connections have gone with it, but the others' have yet to be waited for.
    if (error instanceof WorkerCrashedError) return stopApps(backend, key, timeout);
    if (!(error instanceof RuntimeClosedError)) throw error;
  }
}

/** Closes a server whose worker has died. Its listener has gone with that worker. */
export const closeHttpServer = task(import.meta, (key: number): Promise<void> => {
  const [, ledger] = planOf(key);
  new Ledger(ledger).close();
  return stopApps(currentBackend(), key, Infinity);
});
