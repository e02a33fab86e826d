import { types } from 'node:util';
import { show } from '../validate.js';
import { encodeBuffer, encodeLeaf, encodeView } from './binary.js';
import { errorClass, errorKeys } from './error-fields.js';
import { Tag } from './format.js';
import { describe, type Handle } from './handles.js';
import { className, isTiedToProcess, Kind, kindOf } from './kinds.js';
import { Message } from './message.js';
import { Refusal, under } from './refusal.js';
import { Seen } from './seen.js';
import { shapeWithKeys } from './shapes.js';
import { type Moves, movesItem, takeMark } from './transfer.js';

const { isProxy } = types;

let spare: Encoder | undefined;
let messages = 0;

/** Walks a value and writes it as a `Message`, which is valid until `release`. */
export class Encoder {
  readonly message = new Message();
  private readonly seen = new Seen();
  private id = 0;
  private shapes = 0;
  private moves: Moves | undefined = undefined;
  private forgiving = false;

  /** One encoder serves every call, unless a getter spawns a task in the middle of a walk. */
  static acquire(): Encoder {
    const encoder = spare ?? new Encoder();
    spare = undefined;
    encoder.id = ++messages;
    return encoder;
  }

  release(): void {
    this.message.reset();
    this.seen.clear();
    this.shapes = 0;
    this.moves = undefined;
    this.forgiving = false;
    spare = this;
  }

  /** A bare count and that many values. */
  list(values: readonly unknown[]): void {
    this.message.word(values.length);
    this.elements(values);
  }

  /** A failure must get through, so any part of it that cannot be sent is replaced by its description. */
  thrown(value: unknown): void {
    this.forgiving = true;
    const isInstance = typeof value === 'object' && value !== null && kindOf(value) === Kind.Unsupported;
    this.value(isInstance ? { ...('message' in value && { message: value.message }), ...value } : value);
  }

  value(value: unknown): void {
    const { message } = this;
    if (typeof value === 'number') message.number(value);
    else if (typeof value === 'string') message.string(value);
    else if (value === undefined) message.head(Tag.Undefined, 0);
    else if (value === null) message.head(Tag.Null, 0);
    else if (typeof value === 'object') this.object(value);
    else if (typeof value === 'boolean') message.head(value ? Tag.True : Tag.False, 0);
    else if (typeof value === 'bigint') this.tagged(Tag.BigInt, value.toString());
    else this.refuse(value, `it is a ${typeof value}`);
  }

  private object(value: object): void {
    const number = this.seen.visit(value);
    if (number >= 0) {
      this.message.head(Tag.Seen, number);
      return;
    }
    const outer = this.moves;
    this.moves = takeMark(value) ?? outer;
    if (isProxy(value)) {
      this.refuse(value, 'it is a Proxy');
    } else {
      const prototype: unknown = Object.getPrototypeOf(value);
      if (prototype === Object.prototype) this.plain(value);
      else if (prototype === Array.prototype) this.array(value as unknown[]);
      else this.instance(value);
    }
    this.moves = outer;
  }

  private plain(value: object): void {
    const { message } = this;
    const keys = Object.keys(value);
    const shape = shapeWithKeys(keys);
    if (shape === undefined) {
      message.head(Tag.Dictionary, keys.length);
    } else if (shape.message === this.id) {
      message.head(Tag.KnownShape, shape.number);
    } else {
      shape.message = this.id;
      shape.number = this.shapes++;
      message.head(Tag.NewShape, shape.spelling.length);
      message.word(shape.hash);
      message.run(shape.spelling);
    }
    this.fields(value, keys, shape === undefined);
  }

  private array(value: unknown[]): void {
    // Listing the values is the cheapest way to learn whether an array has holes or named properties.
    const values = Object.values(value);
    if (areElements(values, value)) {
      this.message.head(Tag.Array, values.length);
      this.elements(values);
    } else {
      const keys = Object.keys(value);
      this.message.head(Tag.SparseArray, keys.length);
      this.message.number(value.length);
      this.fields(Object.fromEntries(keys.map((key, index) => [key, values[index]])), keys, true);
    }
  }

  private elements(values: readonly unknown[]): void {
    let index = 0;
    try {
      for (; index < values.length; index++) this.value(values[index]);
    } catch (error) {
      throw under(index, error);
    }
  }

  private fields(value: object, keys: readonly string[], withKeys: boolean): void {
    let index = 0;
    try {
      for (; index < keys.length; index++) {
        if (withKeys) this.message.string(keys[index]);
        this.value((value as Record<string, unknown>)[keys[index]]);
      }
    } catch (error) {
      throw under(keys[index], error);
    }
  }

  private instance(value: object): void {
    const { message, moves } = this;
    const kind = kindOf(value);
    if (message.leavesProcess && isTiedToProcess(kind, value)) this.refuse(value, whyTied(value));
    else if (kind === Kind.View) encodeView(message, value as ArrayBufferView, moves, this.seen);
    else if (kind === Kind.Object) this.plain(value);
    else if (kind === Kind.Array) this.array(value as unknown[]);
    else if (kind === Kind.Date) this.tagged(Tag.Date, (value as Date).getTime());
    else if (kind === Kind.Url) this.tagged(Tag.Url, (value as URL).href);
    else if (kind === Kind.Map) this.map(value as Map<unknown, unknown>);
    else if (kind === Kind.Set) this.set(value as Set<unknown>);
    else if (kind === Kind.Error) this.error(value);
    else if (kind === Kind.Handle) this.handle(value as Handle);
    else if (kind === Kind.ArrayBuffer) encodeBuffer(message, value as ArrayBuffer, moves);
    else if (kind === Kind.SharedArrayBuffer) message.share(value as SharedArrayBuffer);
    else if (kind === Kind.Serializable) encodeLeaf(message, value);
    else if (kind === Kind.Cloneable) message.attach(value, false);
    else if (kind === Kind.Movable && movesItem(moves, value)) message.attach(value, true);
    else if (kind === Kind.Movable) this.refuse(value, `a ${className(value)} can only be moved, with transfer()`);
    else this.refuse(value, `an instance of ${className(value)} would lose its methods and private fields`);
  }

  private tagged(tag: Tag, content: number | string): void {
    this.message.head(tag, 0);
    this.value(content);
  }

  private map(value: Map<unknown, unknown>): void {
    const entries = [...value];
    this.message.head(Tag.Map, entries.length);
    let index = 0;
    try {
      for (; index < entries.length; index++) this.elements(entries[index]);
    } catch (error) {
      throw under(index, error);
    }
  }

  private set(value: Set<unknown>): void {
    this.message.head(Tag.Set, value.size);
    this.elements([...value]);
  }

  private error(value: object): void {
    const keys = errorKeys(value);
    this.message.head(Tag.Error, keys.length);
    this.message.string(errorClass(value));
    for (const key of keys) {
      this.value(Object.prototype.propertyIsEnumerable.call(value, key));
      this.fields(value, [key], true);
    }
  }

  private handle(value: Handle): void {
    const [kind, description] = value[describe]();
    this.message.carry(value);
    this.tagged(Tag.Handle, kind);
    this.value(description);
  }

  private refuse(value: unknown, reason: string): void {
    if (!this.forgiving) throw new Refusal(reason);
    // An object has been given a number, so its stand-in must take one too.
    if (typeof value === 'object') this.message.head(Tag.StandIn, 0);
    this.message.string(show(value));
  }
}

function whyTied(value: object): string {
  const what = ArrayBuffer.isView(value) ? 'shared array' : className(value).replace('TaskHandle', 'task');
  return `a ${what} exists only in this process`;
}

/**
 * Named properties come last among an array's values, and can make up the count for holes or for indices that are not
 * enumerable. Asking each index whether it is would take several times as long as the rest of the encoding.
 */
function areElements(values: unknown[], array: unknown[]): boolean {
  const { length } = array;
  if (values.length !== length) return false;
  for (let index = 0; index < length; index++) {
    const value = values[index];
    if (!Object.is(value, array[index]) || (value === undefined && !(index in array))) return false;
  }
  return true;
}
