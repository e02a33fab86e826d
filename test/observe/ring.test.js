import test from 'ava';
import * as fc from 'fast-check';
import { Arena } from '../../dist/runtime/arena.js';
import { Field, PerWorker, STALL_EVENTS } from '../../dist/runtime/observe/layout.js';
import { Ring } from '../../dist/runtime/observe/ring.js';

const arena = new Arena(1);

test('each event is read once and in order, or counted as lost, as the indices wrap', async (t) => {
  const rounds = fc.array(fc.tuple(fc.nat(3 * STALL_EVENTS), fc.nat(STALL_EVENTS), fc.nat(STALL_EVENTS)));
  const isAccountedFor = (origin, plan) => {
    const [writer, reader] = [Ring.ofStalls(arena, 0), Ring.ofStalls(arena, 0)];
    arena.memory.words[2 * arena.observe.of(0, PerWorker.Stalls)] = reader.tail = origin;
    let [written, next] = [0, 0];
    const write = (count) => {
      for (; count > 0; count--) writer.write(0, written++);
    };
    for (const [before, during, limit] of plan) {
      write(before);
      // The writer goes on as the reader begins to copy.
      arena.floats.slice = (...range) => {
        write(during);
        return Float64Array.prototype.slice.apply(arena.floats, range);
      };
      const { events, lost } = reader.read(limit);
      next += lost;
      for (let event = 0; event < events.length; event += Field.Floats) {
        if (events[event + Field.At] !== next++) return false;
      }
    }
    return next + reader.unread === written;
  };
  const origins = fc.constantFrom(0, 2 ** 31 - 300, -300);
  await t.notThrowsAsync(fc.assert(fc.property(origins, rounds, isAccountedFor), { seed: 8 }));
});
