import { Field } from './layout.js';
import { NO_SPAWNER } from './probe.js';
import { Kind } from './ring.js';

const { pid } = process;

/** What the tracks of one trace have in common. */
export interface Sheet {
  /** The clock at time zero. */
  readonly origin: number;
  readonly host: number;
  arrows: number;
  /** The label of a function, as a JSON string. */
  nameOf(job: number): string;
}

/** Perfetto takes a thread whose id is its process's for the main one, and zero for the kernel's idle task. */
function where(thread: number, { host }: Sheet): string {
  return `"pid":${pid},"tid":${thread === host ? pid : pid + 1 + thread}`;
}

export function nameTrack(thread: number, sheet: Sheet): string {
  const name = thread === sheet.host ? 'host' : `worker ${thread}`;
  return `,\n{"ph":"M","name":"thread_name",${where(thread, sheet)},"args":{"name":"${name}"}}`;
}

/** Nanoseconds as the format's microseconds. Printing a fraction takes several times as long. */
function micros(ns: number): string {
  const fraction = ns % 1000;
  return `${(ns - fraction) / 1000}${fraction < 10 ? '.00' : fraction < 100 ? '.0' : '.'}${fraction}`;
}

/**
 * Turns one worker's events into those of the Trace Event Format, each with a comma before it.
 *
 * A viewer needs spans to nest, and a parked worker's event loop still runs tasks, so a park is cut where one does.
 * It also sorts events by time, so no two on a track have the same.
 */
export class Track {
  private readonly where: string;
  private text = '';
  private lastNs = 0;
  private open: 'task' | 'poll' | 'parked' | undefined = undefined;
  private isParked = false;
  private isNamed = false;

  constructor(
    private readonly worker: number,
    private readonly sheet: Sheet,
  ) {
    this.where = where(worker, sheet);
  }

  render(events: Float64Array, lost: number): string {
    this.text = this.isNamed ? '' : nameTrack(this.worker, this.sheet);
    this.isNamed = true;
    if (lost > 0) this.cut(0, 'events lost', `"count":${lost}`);
    for (let event = 0; event < events.length; event += Field.Floats) this.add(events, event);
    return this.text;
  }

  finish(at: number): string {
    this.text = '';
    this.close(at, this.open === 'task');
    return this.text;
  }

  private add(events: Float64Array, event: number): void {
    const kind: Kind = events[event + Field.Kind];
    const at = events[event + Field.At];
    const subject = events[event + Field.Subject];
    const number = events[event + Field.Number];
    const since = events[event + Field.Since];
    switch (kind) {
      case Kind.Start:
      case Kind.Resume: {
        const isSpawned = kind === Kind.Start && since > 0;
        const waited = isSpawned ? `,"queuedUs":${micros(Math.max(0, this.ns(at) - this.ns(since)))}` : '';
        const category = kind === Kind.Start ? 'start' : 'resume';
        this.close(at);
        this.emit(
          'B',
          at,
          `,"cat":"${category}","name":${this.sheet.nameOf(subject)},"args":{"task":${number}${waited}}`,
        );
        this.open = 'task';
        if (isSpawned) this.arrow(events[event + Field.Spawner], since);
        break;
      }
      case Kind.Leave:
      case Kind.Park:
        this.isParked ||= kind === Kind.Park;
        this.close(at);
        if (this.isParked) this.begin(at, 'parked');
        break;
      case Kind.Wake:
        this.isParked = false;
        if (this.open === 'parked') this.close(at);
        break;
      case Kind.Steal:
        this.mark(at, 'steal', `"from":${subject},"tasks":${number}`);
        break;
      case Kind.Poll:
        this.close(at);
        this.begin(at, 'poll');
        break;
      case Kind.Crash:
        this.cut(at, 'crash', '');
    }
  }

  private begin(at: number, name: 'poll' | 'parked'): void {
    this.emit('B', at, `,"cat":"scheduler","name":"${name}"`);
    this.open = name;
  }

  /** An arrow joins the spans that enclose its ends. The host has none but those made for the purpose. */
  private arrow(spawner: number, spawnedAt: number): void {
    if (spawner === NO_SPAWNER) return;
    const { sheet } = this;
    const from = where(spawner, sheet);
    const ns = this.ns(spawnedAt);
    const flow = `,"cat":"spawn","name":"spawn","id":${++sheet.arrows}`;
    if (spawner === sheet.host) {
      this.text += `,\n{"ph":"X","ts":${micros(ns - 1)},"dur":0.002,${from},"cat":"spawn","name":"spawn"}`;
    }
    this.text += `,\n{"ph":"s","ts":${micros(ns)},${from}${flow}}`;
    this.emit('f', 0, `${flow},"bp":"e"`);
  }

  /** Marks the point past which what was going on is no longer known. */
  private cut(at: number, name: string, args: string): void {
    this.close(at, this.open === 'task');
    this.isParked = false;
    this.mark(at, name, args);
  }

  private mark(at: number, name: string, args: string): void {
    this.emit('i', at, `,"s":"t","cat":"scheduler","name":"${name}","args":{${args}}`);
  }

  private close(at: number, isUnfinished = false): void {
    if (this.open !== undefined) this.emit('E', at, isUnfinished ? ',"args":{"unfinished":true}' : '');
    this.open = undefined;
  }

  /** An `at` of zero puts it straight after the last. */
  private emit(phase: string, at: number, fields: string): void {
    this.lastNs = Math.max(this.lastNs + 1, this.ns(at));
    this.text += `,\n{"ph":"${phase}","ts":${micros(this.lastNs)},${this.where}${fields}}`;
  }

  private ns(at: number): number {
    return Math.round((at - this.sheet.origin) * 1e6);
  }
}
