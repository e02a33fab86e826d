/** The forms in which a reader may ask for the next value. */

import type { WaitOptions } from '../cancel/wait.js';
import { ChannelClosedError } from '../errors.js';
import { type Conduit, END } from './conduit.js';
import { type Attempted, BLOCKED, Line } from './line.js';

export function drainedError(): ChannelClosedError {
  return new ChannelClosedError('The channel is closed, and has no more values');
}

export class Reading<T> {
  readonly line: Line;

  /** `take` takes the next value, or gives `END`. */
  constructor(
    readonly conduit: Conduit,
    readonly take: () => Attempted<T | typeof END>,
  ) {
    this.line = new Line(conduit.messageBell);
  }

  recv(options: WaitOptions | undefined): Promise<T> {
    return this.line.perform(this.takeValue, options);
  }

  tryRecv(): { value: T } | undefined {
    this.line.poll();
    const value = this.takeValue();
    return value === BLOCKED ? undefined : { value };
  }

  values(options: WaitOptions | undefined): AsyncIterableIterator<T> {
    const iterator = {
      next: () => this.line.perform(this.takeResult, options),
      [Symbol.asyncIterator]: () => iterator,
    };
    return iterator;
  }

  private readonly takeValue = (): Attempted<T> => {
    const value = this.take();
    if (value !== END) return value;
    this.conduit.throwFailure();
    throw drainedError();
  };

  private readonly takeResult = (): Attempted<IteratorResult<T, undefined>> => {
    const value = this.take();
    if (value !== END) return value === BLOCKED ? BLOCKED : { done: false, value };
    this.conduit.throwFailure();
    return { done: true, value: undefined };
  };
}
