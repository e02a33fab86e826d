import { throwIfCancelled, type WaitOptions, whenCancelled } from '../cancel/wait.js';
import { coded } from '../errors.js';
import { wrongType } from '../validate.js';
import { ready } from './budget.js';
import { Channel } from './channel.js';
import { END } from './conduit.js';
import { type Attempted, BLOCKED, Waiter } from './line.js';
import { drainedError, type Reading } from './reading.js';

/** For a tuple of channels, checking `index` narrows `value`. */
export type Selected<Channels extends readonly Channel[]> = {
  [Index in keyof Channels]: {
    index: Index extends `${infer Literal extends number}` ? Literal : number;
    value: Channels[Index] extends Channel<infer Value> ? Value : never;
  };
}[number];

interface Choice {
  index: number;
  value: unknown;
}

/** One of a waiting `select`'s places, of which it has one in each channel's line. */
class Branch extends Waiter<Choice | typeof END> {
  private hasEnded = false;

  constructor(
    private readonly selection: Selection,
    private readonly index: number,
    private readonly reading: Reading<unknown>,
  ) {
    super(reading.line);
  }

  protected attempt(): Attempted<Choice | typeof END> {
    if (this.selection.isDecided) return END;
    const value = this.reading.take();
    this.hasEnded = value === END;
    return value === BLOCKED || value === END ? value : { index: this.index, value };
  }

  protected override onLeave(): void {
    if (!this.hasEnded) this.selection.decide();
  }
}

class Selection {
  isDecided = false;
  private branches: Branch[] = [];
  private stopWatching: (() => void) | undefined = undefined;

  /** `indices` leaves out the channels that have ended, whose bells will not ring again. */
  wait(
    readings: readonly Reading<unknown>[],
    indices: readonly number[],
    options: WaitOptions | undefined,
  ): Promise<Choice> {
    return new Promise((resolve, reject) => {
      let open = indices.length;
      const onOutcome = (outcome: Choice | typeof END) => {
        if (outcome !== END) resolve(outcome);
        else if (--open === 0) fail(endError(readings));
      };
      const fail = (reason: unknown) => {
        reject(reason);
        this.decide();
      };
      // The branches that lost are cancelled with the selection itself as the reason.
      const onError = (reason: unknown) => reason === this || reject(reason);
      this.stopWatching = whenCancelled(options, fail);
      this.branches = indices.map((index) => new Branch(this, index, readings[index]));
      for (const branch of this.branches) branch.join(onOutcome, onError);
    });
  }

  decide(): void {
    if (this.isDecided) return;
    this.isDecided = true;
    this.stopWatching?.();
    for (const branch of this.branches) branch.cancel(this);
  }
}

function endError(readings: readonly Reading<unknown>[]): unknown {
  try {
    for (const { conduit } of readings) conduit.throwFailure();
    return drainedError();
  } catch (error) {
    return error;
  }
}

function readingsOf(channels: readonly Channel[]): Reading<unknown>[] {
  if (!Array.isArray(channels)) throw wrongType('The first argument of select', 'an array of channels', channels);
  if (channels.length === 0) throw coded(TypeError, 'ERR_INVALID_ARG_VALUE', 'select needs at least one channel');
  const readings: Reading<unknown>[] = [];
  for (const channel of channels) {
    if (!(channel instanceof Channel)) throw wrongType(`channels[${readings.length}]`, 'a Channel', channel);
    readings.push(channel.reading);
  }
  return readings;
}

function choose(readings: readonly Reading<unknown>[], options: WaitOptions | undefined): Promise<Choice> {
  const first = Math.floor(Math.random() * readings.length);
  const open: number[] = [];
  for (let step = 0; step < readings.length; step++) {
    const index = (first + step) % readings.length;
    const value = readings[index].line.isClear() ? readings[index].take() : BLOCKED;
    if (value === BLOCKED) open.push(index);
    else if (value !== END) return ready({ index, value });
  }
  return open.length === 0 ? Promise.reject(endError(readings)) : new Selection().wait(readings, open, options);
}

/**
 * Takes one value from exactly one of the channels, starting its search at random so that none is starved. It skips
 * those that are closed and drained. When all are, it rejects with the error of the first that was closed with one, or
 * else with `ChannelClosedError`.
 *
 * @example
 * const { index, value } = await select([orders, refunds], { signal: AbortSignal.timeout(1000) });
 */
export function select<const Channels extends readonly Channel[]>(
  channels: Channels,
  options?: WaitOptions,
): Promise<Selected<Channels>> {
  try {
    const readings = readingsOf(channels);
    throwIfCancelled(options);
    return choose(readings, options) as Promise<Selected<Channels>>;
  } catch (error) {
    return Promise.reject(error);
  }
}
