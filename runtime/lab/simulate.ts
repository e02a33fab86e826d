import { Layout } from '../../scheduler/layout.js';
import { Member } from '../../scheduler/member.js';
import { NULL } from '../../scheduler/memory.js';
import { Status } from '../../scheduler/parking.js';
import type { Policy, PolicySettings, PresetName } from '../../scheduler/policy.js';
import { Scheduler } from '../../scheduler/scheduler.js';
import { dimensionsFor, MAX_WORKERS } from '../arena.js';
import { guarded } from '../policy/guard.js';
import { policySource } from '../policy/option.js';
import { type Checks, checkNumber, checkOptions, wrongType } from '../validate.js';
import { COSTS, type Costs } from './costs.js';
import { Frames } from './frames.js';
import { type Activity, Core, Machine } from './machine.js';
import { type Shape, type SimulatedTask, shapeOf } from './program.js';
import { VirtualWorker } from './virtual-worker.js';

export interface SimulateOptions {
  /** From 1 to 256, each with a core of its own. Default: 1. */
  readonly workers?: number | undefined;
  readonly policy?: PresetName | PolicySettings | Policy | undefined;
  /** Seeds the workers' random choices. Default: 0. */
  readonly seed?: number | undefined;
  /** Replaces any of `COSTS`. */
  readonly costs?: Partial<Costs> | undefined;
}

export interface Simulation extends Shape {
  /** No figure here is a measurement. */
  readonly simulated: true;
  readonly workers: number;
  /** From the spawn, with every worker asleep, until the spawner has the result. */
  readonly microseconds: number;
  /** The share of the workers' time that went on `work`. */
  readonly efficiency: number;
  readonly steals: number;
  readonly parks: number;
  /** Cache lines moved between cores. */
  readonly transfers: number;
  readonly peakLiveTasks: number;
}

/** If looking for work took no time, a spin would never end. */
const MIN_ATOMIC = 0.001;
const MAX_COST = 1e6;
/** Each thread takes records a page at a time. */
const SPARE_RECORDS_PER_THREAD = 64;

const cost = (name: string, value: unknown) => checkNumber(name, value, 0, MAX_COST, false);

const COST_CHECKS: Checks<Costs> = {
  plain: cost,
  atomic: (name, value) => checkNumber(name, value, MIN_ATOMIC, MAX_COST, false),
  transfer: cost,
  park: cost,
  notify: cost,
  wake: cost,
  step: cost,
  task: cost,
};

const OPTIONS: Checks<SimulateOptions> = {
  workers: (name, value) => checkNumber(name, value, 1, MAX_WORKERS, true),
  policy: (_, value) => policyOf(value),
  seed: (name, value) => checkNumber(name, value, 0, 2 ** 32 - 1, true),
  costs: (name, value) => checkOptions(name, value, COST_CHECKS),
};

function policyOf(option: unknown): Policy {
  if (typeof option === 'function') {
    return guarded(option as Policy, (error) => {
      throw error;
    });
  }
  const source = policySource(option);
  if (typeof source === 'string') throw wrongType('options.policy', 'the imported policy, and not its URL', source);
  return () => source;
}

/**
 * Runs a program on the real scheduler with virtual workers. The same arguments give the same result. Unstable.
 *
 * @example
 * const { efficiency } = simulate(binaryTree(17, 10), { workers: 64, policy: 'go' });
 */
export function simulate(program: SimulatedTask, options: SimulateOptions = {}): Simulation {
  checkOptions('options', options, OPTIONS);
  const shape = shapeOf(program);
  const { workers = 1, seed = 0 } = options;
  const policy = policyOf(options.policy);
  const given = Object.entries(options.costs ?? {}).filter(([, value]) => value !== undefined);
  const costs: Costs = { ...COSTS, ...Object.fromEntries(given) };

  const maxTasks = shape.tasks + SPARE_RECORDS_PER_THREAD * (workers + 1);
  const layout = new Layout({ ...dimensionsFor(workers), maxTasks });
  const machine = new Machine(layout.end, costs);
  const frames = new Frames();
  const hostCore = new Core(machine, layout.host);
  const host = new Member(hostCore, layout, layout.host);
  if (layout.workers > workers) host.parking.vacate(workers);
  const cores = Array.from({ length: workers }, (_, id) => new Core(machine, id));
  const crew = cores.map((core, id) => {
    const scheduler = new Scheduler(core, layout, id);
    scheduler.follow(policy, seed);
    const worker = new VirtualWorker(scheduler, core, frames, costs);
    core.start(worker.run());
    return worker;
  });
  machine.run();

  // Every worker is asleep, and the counting starts here.
  for (const worker of crew) worker.parks = 0;
  machine.caches.transfers = 0;
  const startedAt = Math.max(hostCore.clock, ...cores.map(({ clock }) => clock));
  hostCore.waitUntil(startedAt);
  hostCore.start(spawnAndWait(host, hostCore, frames, program));
  machine.run();
  if (host.pool.inUse > 0) throw new Error('Every simulated worker sleeps with tasks left: the scheduler has a bug');

  const microseconds = hostCore.clock - startedAt;
  return {
    simulated: true,
    workers,
    ...shape,
    microseconds,
    efficiency: shape.work / (workers * microseconds),
    steals: crew.reduce((sum, { scheduler }) => sum + scheduler.steals, 0),
    parks: crew.reduce((sum, { parks }) => sum + parks, 0),
    transfers: machine.caches.transfers,
    peakLiveTasks: frames.peak,
  };
}

function* spawnAndWait(host: Member, core: Core, frames: Frames, program: SimulatedTask): Activity {
  frames.spawn(host, core, program);
  let result = host.nextResult();
  for (; result === NULL; result = host.nextResult()) {
    host.parking.park(Status.Resting);
    host.parking.woken(Status.Resting);
    yield;
  }
  frames.release(host, frames.open(core, result));
}
