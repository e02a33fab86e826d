import { wholeLines } from '../../scheduler/layout.js';
import { type Address, NULL } from '../../scheduler/memory.js';
import { reserve } from '../../scheduler/region.js';
import type { Arena } from '../arena.js';
import { decodeValue } from '../codec/decoder.js';
import { Encoder } from '../codec/encoder.js';
import { NO_CARGO } from '../codec/format.js';
import { QueueFullError } from '../errors.js';
import { type Definition, intern, type Locator } from './definition.js';
import { checkNotBareEntry } from './main.js';

/** Lets a task record name its function in one word: the address at which the spawner has written its locator. */
export class Catalog {
  private readonly arena: Arena;
  private readonly addresses = new Map<Definition, Address>();
  private readonly definitions = new Map<Address, Definition>();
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

  private publish(definition: Definition): Address {
    checkNotBareEntry(definition);
    const { memory, layout, block } = this.arena;
    const encoder = Encoder.acquire();
    encoder.value(definition.locator);
    const address = reserve(memory, layout.permanent, wholeLines(encoder.message.length));
    if (address !== NULL) encoder.message.copyTo(block, address);
    encoder.release();
    if (address === NULL) throw new QueueFullError(`No memory is left to register task ${definition.label}`);
    this.addresses.set(definition, address);
    this.definitions.set(address, definition);
    return address;
  }
}
