/** Accepts a listener's connections on whichever worker is free. */

import type { Address } from '../../scheduler/memory.js';
import { Global } from '../arena.js';
import { codeOf, QueueFullError, WorkerCrashedError } from '../errors.js';
import { roll } from '../roll.js';
import { backendFor, currentBackend } from '../spawn.js';
import type { Spawner } from '../spawning/spawner.js';
import { ACCEPTING } from '../tasks/definition.js';
import { internalTask } from '../tasks/task.js';
import { TaskHandle } from '../tasks/task-handle.js';
import { thisWorker } from '../this-worker.js';
import { acceptFrom, backOff } from './accepting.js';
import { dispatch, failureObserver, giveUp, spawnLightly, start } from './dispatch.js';
import { driver } from './driver.js';
import { report } from './failures.js';
import { served } from './served.js';
import { highHalf, joinHalves, lowHalf } from './trailer.js';

/** Enough to spread the cost of a task, few enough that other work gets its turn. A guess. */
const ACCEPTS_PER_TASK = 32;

/** What each task that accepts passes on to the next. */
interface Chain {
  readonly listener: number;
  readonly origin: number;
  /** The task for each connection, `served`. */
  readonly task: TaskHandle;
  /** How many workers had died when it began. */
  readonly era: number;
}

/** A `Chain`, and whether it is failing. A plain task goes as its address in the `Catalog`, which leaves only integers. */
type Link = [task: TaskHandle | Address, low: number, high: number, origin: number, era: number, isFailing: number];

function deathsIn({ arena }: Spawner): number {
  return arena.memory.load(arena.global(Global.Deaths));
}

/**
 * The listener stays its creator's: workers only use its handle, which goes stale when it is closed. Each task that
 * accepts spawns the next, and a worker's death can break that chain, so every death ends it and starts another.
 * Call the function returned once the listener has closed.
 */
export function startServing(listener: number, origin: number, task: TaskHandle): () => void {
  const backend = backendFor(task);
  let chain: Chain = { listener, origin, task: served(task), era: deathsIn(backend.spawner) };
  const restart = () => {
    try {
      if (deathsIn(backend.spawner) === chain.era) return;
      chain = { ...chain, era: deathsIn(backend.spawner) };
      acceptWhenReadable(chain, false);
    } catch {
      // The runtime is closing, and closes the listener.
    }
  };
  acceptWhenReadable(chain, false);
  roll().subscribe(restart);
  return () => roll().unsubscribe(restart);
}

function acceptWhenReadable(chain: Chain, isFailing: boolean): void {
  const { listener, origin, task, era } = chain;
  const backend = backendFor(task);
  const onFailure = (error: unknown) => mend(chain, isFailing, error);
  try {
    const address = task.isPlain ? thisWorker.current?.spawner.catalog.addressOf(task.definition) : undefined;
    const link: Link = [address ?? task, lowHalf(listener), highHalf(listener), origin, era, Number(isFailing)];
    if (spawnLightly(acceptBatch, link, failureObserver(onFailure), start, listener, true)) return;
    const form = acceptBatch.using({ isShielded: true, runtime: task.settings.runtime });
    backend.spawnHeld(form, link, (token) => start(backend, listener, token, true)).catch(onFailure);
  } catch (error) {
    onFailure(error);
  }
}

async function mend(chain: Chain, isFailing: boolean, failure: unknown): Promise<void> {
  if (failure instanceof WorkerCrashedError) return;
  try {
    if (!(failure instanceof QueueFullError)) throw failure;
    await backOff();
    acceptWhenReadable(chain, isFailing);
  } catch (error) {
    giveUp(chain.listener, chain.origin, error);
  }
}

/** A run of failures is reported once, at its start. */
const acceptBatch = internalTask('accept', async (...link: Link) => {
  const { 0: sent, 1: low, 2: high, 3: origin, 4: era, 5: wasFailing } = link;
  const { spawner } = currentBackend();
  const task = typeof sent === 'number' ? new TaskHandle(spawner.catalog.definitionAt(sent)) : sent;
  const listener = joinHalves(low, high);
  let isFailing = false;
  try {
    // Before connections can take the last descriptors.
    driver();
    for (let count = 0; count < ACCEPTS_PER_TASK; count++) {
      const handle = acceptFrom(listener);
      if (handle === undefined) break;
      dispatch(task, [handle, origin, undefined], [], false);
    }
  } catch (error) {
    if (codeOf(error) === 'ERR_SOCKET_CLOSED') return;
    if (!wasFailing) report(origin, error);
    isFailing = true;
    await backOff();
  }
  if (deathsIn(spawner) === era) acceptWhenReadable({ listener, origin, task, era }, isFailing);
}).adaptedBy(ACCEPTING);
