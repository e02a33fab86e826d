import { v8 } from '../copy.js';
import { blankError, restoreField } from './error-fields.js';
import { type Block, type Cargo, FROM_ELSEWHERE, Head, NO_CARGO, Tag } from './format.js';
import { reviveHandle } from './handles.js';
import { VIEW_CLASSES } from './kinds.js';
import { Reader } from './reader.js';
import { isStackOverflow, unsendable } from './refusal.js';
import { type Shape, shapeSpelled } from './shapes.js';

type Fields = Record<string, unknown>;
type ViewClass = (new (
  buffer: ArrayBufferLike,
  offset: number,
  length: number,
) => ArrayBufferView) & {
  readonly BYTES_PER_ELEMENT?: number;
};

const FLOAT_HEAD = Tag.Float << Head.TagShift;
/** A guess. */
const LONG_ARRAY = 32;

function define(target: object, key: string, value: unknown): void {
  Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}

function makeView(viewClass: number, buffer: ArrayBufferLike, offset: number, byteLength: number): ArrayBufferView {
  const name = VIEW_CLASSES[viewClass];
  if (name === 'Buffer') return Buffer.from(buffer, offset, byteLength);
  const View: ViewClass = Reflect.get(globalThis, name);
  return new View(buffer, offset, byteLength / (View.BYTES_PER_ELEMENT ?? 1));
}

/** Rebuilds what an `Encoder` walked. It runs no user code, so one instance serves every call. */
class Decoder extends Reader {
  private cargo = NO_CARGO;
  private objects: unknown[] = [];
  private objectCount = 0;
  private readonly shapes: Shape[] = [];
  private shapeCount = 0;

  decode(block: Block, position: number, cargo: Cargo, isList: boolean): unknown {
    this.open(block, position);
    this.cargo = cargo;
    try {
      return isList ? this.elements(new Array(this.word()), 0) : this.value();
    } catch (error) {
      // A worker's stack is four times the main thread's.
      throw isStackOverflow(error) ? unsendable(error, 'A value') : error;
    } finally {
      this.close();
      this.cargo = NO_CARGO;
      if (this.objectCount > 0) this.forget();
    }
  }

  private forget(): void {
    if (this.objectCount > 64) this.objects = [];
    else for (let number = 0; number < this.objectCount; number++) this.objects[number] = undefined;
    this.objectCount = 0;
    this.shapeCount = 0;
  }

  private value(): unknown {
    const head = this.word();
    return head & 1 ? head >> 1 : this.tagged((head >> Head.TagShift) & Head.TagMask, this.count(head));
  }

  private tagged(tag: Tag, count: number): unknown {
    switch (tag) {
      case Tag.Undefined:
        return undefined;
      case Tag.Null:
        return null;
      case Tag.False:
        return false;
      case Tag.True:
        return true;
      case Tag.Float:
        return this.float();
      case Tag.BigInt:
        return BigInt(this.value() as string);
      case Tag.Latin1:
        return this.latin1(count);
      case Tag.Utf16:
        return this.utf16(count);
      case Tag.Seen:
        return this.objects[count];
      case Tag.NewShape:
        return this.shaped(this.newShape(count));
      case Tag.KnownShape:
        return this.shaped(this.shapes[count]);
      case Tag.Dictionary:
        return this.pairs(this.numbered({}), count);
      case Tag.Array:
        return count < LONG_ARRAY ? this.elements(this.numbered(new Array(count)), 0) : this.longArray(count);
      case Tag.SparseArray:
        return this.pairs(this.numbered(new Array(this.value() as number)), count);
      case Tag.Map:
        return this.map(count);
      case Tag.Set:
        return this.set(count);
      case Tag.Error:
        return this.error(count);
      default: {
        // The encoder numbered this object before any inside it.
        const number = this.objectCount;
        this.numbered(undefined);
        this.objects[number] = this.leaf(tag, count);
        return this.objects[number];
      }
    }
  }

  private leaf(tag: Tag, count: number): unknown {
    switch (tag) {
      case Tag.Date:
        return new Date(this.value() as number);
      case Tag.Url:
        return new URL(this.value() as string);
      case Tag.ArrayBuffer:
        return this.bytes(count).buffer;
      case Tag.View: {
        const offset = this.value() as number;
        const byteLength = this.value() as number;
        return makeView(count, this.value() as ArrayBufferLike, offset, byteLength);
      }
      case Tag.ViewOfCopy: {
        const bytes = this.bytes(this.value() as number);
        return VIEW_CLASSES[count] === 'Buffer' ? bytes : makeView(count, bytes.buffer, 0, bytes.length);
      }
      case Tag.Serialized:
        return v8().deserialize(this.bytes(count));
      case Tag.SharedBuffer:
        return this.cargo.shared[count];
      case Tag.Attachment:
        return this.cargo.attachments[count];
      case Tag.Handle:
        if (this.cargo === FROM_ELSEWHERE) throw new TypeError('A handle cannot come from another process');
        return reviveHandle(this.value() as string, this.value());
      default:
        return this.value();
    }
  }

  private numbered<T>(object: T): T {
    this.objects[this.objectCount++] = object;
    return object;
  }

  /** Numbers have a loop of their own, in which V8 stores them unboxed. */
  private longArray(count: number): unknown[] {
    const array = this.numbered(new Array<unknown>(count));
    let index = 0;
    for (; index < count; index++) {
      const head = this.words[this.position];
      if ((head & 1) === 0 && head !== FLOAT_HEAD) break;
      this.position++;
      if (head & 1) array[index] = head >> 1;
      else array[index] = this.float();
    }
    return this.elements(array, index);
  }

  private elements(array: unknown[], from: number): unknown[] {
    for (let index = from; index < array.length; index++) array[index] = this.value();
    return array;
  }

  private newShape(length: number): Shape {
    const shape = shapeSpelled(this.word(), this.words, this.position, length);
    this.position += length;
    this.shapes[this.shapeCount++] = shape;
    return shape;
  }

  private shaped({ keys, assignable }: Shape): Fields {
    const object = this.numbered<Fields>({});
    for (let index = 0; index < keys.length; index++) {
      if (assignable) object[keys[index]] = this.value();
      else define(object, keys[index], this.value());
    }
    return object;
  }

  private pairs(object: object, count: number): object {
    for (let left = count; left > 0; left--) {
      const key = this.value() as string;
      if (key in object) define(object, key, this.value());
      else (object as Fields)[key] = this.value();
    }
    return object;
  }

  private map(count: number): Map<unknown, unknown> {
    const map = this.numbered(new Map());
    for (let left = count; left > 0; left--) map.set(this.value(), this.value());
    return map;
  }

  private set(count: number): Set<unknown> {
    const set = this.numbered(new Set());
    for (let left = count; left > 0; left--) set.add(this.value());
    return set;
  }

  private error(count: number): Error {
    const error = this.numbered(blankError(this.value() as string));
    for (let left = count; left > 0; left--) {
      const enumerable = this.value() as boolean;
      restoreField(error, this.value() as string, enumerable, this.value());
    }
    return error;
  }
}

const decoder = new Decoder();

export function decodeValue(block: Block, position: number, cargo: Cargo): unknown {
  const word = block.words[position];
  return word & 1 ? word >> 1 : decoder.decode(block, position, cargo, false);
}

export function decodeList(block: Block, position: number, cargo: Cargo): unknown[] {
  return decoder.decode(block, position, cargo, true) as unknown[];
}
