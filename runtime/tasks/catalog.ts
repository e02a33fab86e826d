import { wholeLines } from '../../scheduler/layout.js';
import { type Address, NULL } from '../../scheduler/memory.js';
import { reserve } from '../../scheduler/region.js';
import type { TaskId } from '../../scheduler/task-table.js';
import { type Arena, Global } from '../arena.js';
import { decodeValue } from '../codec/decoder.js';
import { Encoder } from '../codec/encoder.js';
import { NO_CARGO } from '../codec/format.js';
import { QueueFullError } from '../errors.js';
import { Body } from '../transport/body.js';
import { type Definition, intern, type Locator } from './definition.js';
import { checkNotBareEntry } from './main.js';

/** The word before a locator holds the address of the one that was written before it. */
const LINK = 1;

/** Lets a task record name its function in one word: the address at which the spawner has written its locator. */
export class Catalog {
  private readonly arena: Arena;
  private readonly addresses = new Map<Definition, Address>();
  private readonly definitions = new Map<Address, Definition>();
  private readonly inherited = new Map<Definition, Address>();
  private last: Definition | undefined = undefined;
  private lastAddress: Address = NULL;

  constructor(arena: Arena) {
    this.arena = arena;
  }

  addressOf(definition: Definition): Address {
    if (definition !== this.last) {
      this.lastAddress = this.addresses.get(definition) ?? this.publish(definition);
      this.last = definition;
    }
    return this.lastAddress;
  }

  definitionAt(address: Address): Definition {
    const definition =
      this.definitions.get(address) ?? intern(decodeValue(this.arena.block, address, NO_CARGO) as Locator);
    this.definitions.set(address, definition);
    return definition;
  }

  /** The function of a task that another thread may hold. Nothing if its outcome has taken that word's place. */
  definitionOf(task: TaskId): Definition | undefined {
    const job = this.arena.memory.load(task + Body.Job);
    return job >= this.arena.layout.permanent.start ? this.definitionAt(job) : undefined;
  }

  /** Entries are never freed, so a replacement worker uses those that are there. */
  inherit(): void {
    const { memory } = this.arena;
    for (let entry = memory.load(this.arena.global(Global.Catalog)); entry !== NULL; entry = memory.get(entry - LINK)) {
      this.inherited.set(this.definitionAt(entry), entry);
    }
  }

  private publish(definition: Definition): Address {
    checkNotBareEntry(definition);
    const known = this.inherited.size > 0 ? this.inherited.get(intern(definition.locator)) : undefined;
    const address = known ?? this.write(definition);
    this.addresses.set(definition, address);
    this.definitions.set(address, definition);
    return address;
  }

  private write(definition: Definition): Address {
    const { memory, layout, block } = this.arena;
    const encoder = Encoder.acquire();
    encoder.value(definition.locator);
    const start = reserve(memory, layout.permanent, wholeLines(LINK + encoder.message.length));
    if (start !== NULL) encoder.message.copyTo(block, start + LINK);
    encoder.release();
    if (start === NULL) throw new QueueFullError(`No memory is left to register task ${definition.label}`);
    const newest = this.arena.global(Global.Catalog);
    do memory.set(start, memory.load(newest));
    while (!memory.compareAndSet(newest, memory.get(start), start + LINK));
    return start + LINK;
  }
}
