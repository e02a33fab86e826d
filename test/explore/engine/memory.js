import { SimulatedPromise } from './promise.js';
import { current } from './thread.js';
import { World } from './world.js';

/** More than any scenario's buffer has. */
const WORDS_PER_BUFFER = 2 ** 20;
const READS = ['get', 'load'];

/** The shipped `Memory`, with each access made a step of the running thread. */
export function simulate(Memory) {
  class SimulatedMemory extends Memory {
    #base;

    constructor(buffer) {
      super(buffer);
      const { buffers } = World.current;
      if (!buffers.includes(buffer)) buffers.push(buffer);
      this.#base = buffers.indexOf(buffer) * WORDS_PER_BUFFER;
    }

    /** `isFence` if it publishes held writes, so that it matters to others even if its own word does not. */
    #access(address, isWrite, isFence) {
      if (!(address in this.words)) current.fail(new RangeError(`No word has the address ${address}`));
      return { word: this.#base + address, isWrite, isFence };
    }

    /** With `lateWrites` it waits, as in a processor's store buffer, until the thread's next atomic write or pause. */
    set(address, value) {
      current.step(this.#access(address, true, false), () => {
        current.heldWrites.push({ words: this.words, address, value: value | 0 });
        if (!current.world.conditions.lateWrites) current.publishWrites();
      });
    }

    notify(address) {
      this.#fenced(address, (word) => {
        for (const wait of current.world.waits.get(word) ?? []) wait.isNotified = true;
        current.world.waits.delete(word);
      });
    }

    wait(address, expected, timeout) {
      const wait = this.#enlist(address, expected);
      if (wait !== undefined) current.blockUntil(() => wait.isNotified, timeout);
    }

    waitAsync(address, expected) {
      const wait = this.#enlist(address, expected);
      return wait && new SimulatedPromise((resolve) => current.when(() => wait.isNotified, resolve));
    }

    /** The views of a codec's `Block`, as far as short messages use them. A doomed copy may run off the end. */
    asBlock() {
      const words = new Proxy(this.words, {
        get: (target, address) => (address in target ? this.get(Number(address)) : undefined),
        set: (_, address, value) => this.set(Number(address), value) ?? true,
      });
      const set = (source, offset) => {
        for (const [index, word] of new Int32Array(source.buffer).entries()) words[offset / 4 + index] = word;
      };
      return { words, bytes: { set } };
    }

    #enlist(address, expected) {
      return this.#fenced(address, (word) => {
        if (this.words[address] !== expected) return undefined;
        const { waits } = current.world;
        const wait = { isNotified: false };
        waits.set(word, [...(waits.get(word) ?? []), wait]);
        return wait;
      });
    }

    #fenced(address, action) {
      const access = this.#access(address, true, current.heldWrites.length > 0);
      return current.step(access, () => {
        current.publishWrites();
        return action(access.word);
      });
    }

    static {
      const { prototype } = SimulatedMemory;
      for (const name of Object.getOwnPropertyNames(Memory.prototype)) {
        if (Object.hasOwn(prototype, name)) continue;
        const shipped = Memory.prototype[name];
        prototype[name] = READS.includes(name)
          ? function (address) {
              return current.step(this.#access(address, false, false), () => this.#read(address));
            }
          : function (address, first, second) {
              return this.#fenced(address, () => shipped.call(this, address, first, second));
            };
      }
    }

    #read(address) {
      const { words } = this;
      const own = current.heldWrites.findLast(
        (write) => write.address === address && write.words.buffer === words.buffer,
      );
      return own === undefined ? words[address] : own.value;
    }
  }
  return SimulatedMemory;
}
