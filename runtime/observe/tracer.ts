import { clearInterval, setInterval } from 'node:timers';
import { type Arena, Global } from '../arena.js';
import { preciseTime } from '../clock.js';
import { Field, Observed } from './layout.js';
import { Kind, Ring } from './ring.js';
import { TraceFile } from './trace-file.js';
import { nameTrack, type Sheet, Track } from './track.js';

/** Writing an event costs the host far more than recording it cost the worker, so this bounds what tracing takes. */
const FLUSH_MS = 25;
const EVENTS_PER_FLUSH = 1024;

const unfinished = new Set<Tracer>();

function finishAll(): void {
  for (const tracer of unfinished) tracer.finish();
}

/** Moves the workers' events from their rings to the file: a few at a time, and all that are left at the end. */
export class Tracer {
  private readonly file: TraceFile;
  private readonly workers: { readonly ring: Ring; readonly track: Track }[];
  private readonly timer: NodeJS.Timeout;

  constructor(arena: Arena, path: string, labelOf: (job: number) => string) {
    const { host, workers } = arena.layout;
    const names = new Map<number, string>();
    const nameOf = (job: number) => {
      // By way of UTF-8, since not every JSON parser takes half a surrogate pair.
      const name = names.get(job) ?? JSON.stringify(Buffer.from(labelOf(job)).toString());
      names.set(job, name);
      return name;
    };
    const sheet: Sheet = { origin: preciseTime(), host, arrows: 0, nameOf };
    this.file = new TraceFile(path);
    this.workers = Array.from({ length: workers }, (_, worker) => ({
      ring: Ring.ofTrace(arena, worker),
      track: new Track(worker, sheet),
    }));
    this.timer = setInterval(() => this.flush(), FLUSH_MS).unref();
    arena.memory.or(arena.global(Global.Observed), Observed.Traced);
    if (unfinished.size === 0) process.on('exit', finishAll);
    unfinished.add(this);
    this.append(nameTrack(host, sheet));
  }

  /** Call before a replacement starts. */
  onCrash(worker: number): void {
    this.workers[worker].ring.write(Kind.Crash, preciseTime());
  }

  finish(): void {
    // The workers may still be running, and faster than this.
    const ends = this.workers.map(({ ring }) => ring.unread);
    const now = preciseTime();
    for (const [worker, { track }] of this.workers.entries()) {
      for (let left = ends[worker]; left > 0 && unfinished.has(this);) {
        left -= this.move(worker, Math.min(left, EVENTS_PER_FLUSH));
      }
      this.append(track.finish(now));
    }
    this.stop();
  }

  private flush(): void {
    const behind = [...this.workers.keys()].filter((worker) => this.workers[worker].ring.unread > 0);
    for (const worker of behind) this.move(worker, Math.ceil(EVENTS_PER_FLUSH / behind.length));
  }

  /** Returns how many events that disposed of. */
  private move(worker: number, limit: number): number {
    const { ring, track } = this.workers[worker];
    const { events, lost } = ring.read(limit);
    this.append(track.render(events, lost));
    return lost + events.length / Field.Floats;
  }

  private append(events: string): void {
    if (!unfinished.has(this)) return;
    try {
      this.file.append(events);
    } catch (error) {
      this.stop();
      // A warning would be emitted on the next tick, and an exiting process has none.
      console.error(`Pilfer has stopped writing its trace to ${this.file.path}: ${(error as Error).message}`);
    }
  }

  private stop(): void {
    if (!unfinished.delete(this)) return;
    if (unfinished.size === 0) process.off('exit', finishAll);
    clearInterval(this.timer);
    this.file.close();
  }
}
