import { coded } from '../errors.js';
import { addon, Flag, Trigger } from './addon.js';
import { eventOf, flagsOf, handleOf, type Interest, type PollEvent, type Source } from './source.js';
import { check } from './system-error.js';

interface Registration<Data> {
  readonly source: Source;
  readonly handle: number;
  data: Data;
}

/** A reactor's sources. Each one's token is its handle. */
export class Registry<Data> {
  private readonly poller: number;
  private readonly bySource = new Map<Source, Registration<Data>>();
  private readonly byHandle = new Map<number, Registration<Data>>();

  constructor(poller: number) {
    this.poller = poller;
  }

  add(source: Source, interest: Interest, data: Data): void {
    const flags = flagsOf(interest);
    if (this.bySource.has(source)) throw coded(Error, 'ERR_ALREADY_REGISTERED', 'The source is in this poller already');
    const registration = { source, handle: handleOf(source), data };
    this.bySource.set(source, registration);
    this.byHandle.set(registration.handle, registration);
    try {
      this.arm(registration, flags);
    } catch (error) {
      this.remove(source);
      throw error;
    }
  }

  modify(source: Source, interest: Interest, data: Data | undefined): void {
    const registration = this.bySource.get(source);
    if (registration === undefined) throw coded(Error, 'ERR_NOT_REGISTERED', 'The source is not in this poller');
    this.arm(registration, flagsOf(interest));
    if (data !== undefined) registration.data = data;
  }

  remove(source: Source): boolean {
    const registration = this.bySource.get(source);
    if (registration === undefined) return false;
    addon().disarm(this.poller, registration.handle);
    if (typeof source === 'number') addon().close(registration.handle);
    this.byHandle.delete(registration.handle);
    return this.bySource.delete(source);
  }

  clear(): void {
    for (const source of this.bySource.keys()) this.remove(source);
  }

  /** Gives nothing for a source that has been removed, closed or moved. */
  eventFor(token: number, flags: Flag): PollEvent<Data> | undefined {
    const registration = this.byHandle.get(token);
    if (registration === undefined) return undefined;
    if (flags !== Flag.Gone) return eventOf(registration.data, flags);
    this.remove(registration.source);
    return undefined;
  }

  private arm({ handle }: Registration<Data>, flags: Flag): void {
    check(addon().arm(this.poller, handle, flags, Trigger.Level, handle), 'poll');
  }
}
