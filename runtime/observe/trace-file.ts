import { closeSync, ftruncateSync, openSync, writeSync } from 'node:fs';
import { resolve } from 'node:path';
import { coded } from '../errors.js';

const HEAD = `{"traceEvents":[\n{"ph":"M","name":"process_name","pid":${process.pid},"args":{"name":"Pilfer"}}`;
/** Perfetto can refuse even a newline after the last brace. */
const TAIL = '\n],"displayTimeUnit":"ns","otherData":{"format":"pilfer","version":1}}';

const inUse = new Set<string>();

/** A trace that is whole JSON after every `append`, so that it outlives a process which is killed. */
export class TraceFile {
  readonly path: string;
  private readonly descriptor: number;
  /** Where the tail begins. */
  private length = 0;

  constructor(path: string) {
    this.path = resolve(path);
    if (inUse.has(this.path)) {
      throw coded(TypeError, 'ERR_INVALID_ARG_VALUE', `options.trace: another runtime is writing to ${this.path}`);
    }
    this.descriptor = openSync(this.path, 'w');
    inUse.add(this.path);
    try {
      this.write(HEAD);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** If it throws, as on a full disk, the file is as it was. */
  append(events: string): void {
    try {
      this.write(events);
    } catch (error) {
      ftruncateSync(this.descriptor, this.length);
      this.write('');
      throw error;
    }
  }

  close(): void {
    inUse.delete(this.path);
    closeSync(this.descriptor);
  }

  private write(text: string): void {
    const bytes = Buffer.from(text + TAIL);
    for (let done = 0; done < bytes.length;) {
      done += writeSync(this.descriptor, bytes, done, bytes.length - done, this.length + done);
    }
    this.length += bytes.length - TAIL.length;
  }
}
