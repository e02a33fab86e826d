import assert from 'node:assert/strict';
import { current } from '../engine/thread.js';
import { excusing, IMPATIENT, party } from './party.js';

const CLOSED = Symbol('closed');
const isClosed = ({ code }) => code === 'ERR_CHANNEL_CLOSED';
const isImpatient = (reason) => reason === IMPATIENT;

/** Every third number travels bare. The others take two or four words of the spill ring, or else go by the depot. */
const wrap = (number) => (number % 3 === 0 ? number : Array(number % 3 === 1 ? 1 : 3).fill(number));

function unwrap(value) {
  const [number] = [value].flat();
  assert.deepEqual(value, wrap(number), 'A message was torn');
  return number;
}

/** The numbers that were sent and received. Each sender's have the same tens, and rise. */
class Traffic {
  sent = new Set();
  refused = new Set();
  received = new Map();

  sender(numbers, options) {
    return async (channel) => {
      for (const number of numbers) {
        const outcome = await excusing(
          channel.send(wrap(number), options),
          (why) => isImpatient(why) || isClosed(why),
          CLOSED,
        );
        current.note(() => (outcome === CLOSED ? this.refused : this.sent).add(number));
      }
    };
  }

  /** `receive` is called with the thread's arguments, and with options that are impatient at first if need be. */
  receiver(receive, impatientTries = 0) {
    return async (...args) => {
      for (let tries = 0; ; tries++) {
        const receiving = excusing(receive(...args, tries < impatientTries ? IMPATIENT : undefined), isImpatient);
        const value = await excusing(receiving, isClosed, CLOSED);
        if (value === CLOSED) return;
        if (value !== undefined) current.note(() => this.noteReceipt(unwrap(value)));
      }
    };
  }

  noteReceipt(number) {
    assert.ok(!this.received.has(number), `Message ${number} was received twice`);
    for (const [earlier, thread] of this.received) {
      const isOvertaken = earlier > number && Math.floor(earlier / 10) === Math.floor(number / 10);
      assert.ok(thread !== current || !isOvertaken, `Message ${earlier} overtook ${number}`);
    }
    this.received.set(number, current);
  }

  /** A receiver that dies may take one message with it. */
  check = (dead) => {
    const lost = [...this.sent].filter((number) => !this.received.has(number));
    assert.ok(lost.length <= Number(dead.has('receiver')), `Message ${lost} was lost`);
    for (const number of this.refused) assert.ok(!this.received.has(number), `Message ${number} came though refused`);
  };
}

const recv = (channel, _, options) => channel.recv(options);

function closerAfter(...senders) {
  return async (...args) => {
    await args.pop().whenOver(...senders);
    for (const channel of args) channel.close();
  };
}

export const scenarios = {
  'a full channel with two senders and two receivers': party(() => {
    const traffic = new Traffic();
    return {
      make: ({ Channel }) => [new Channel(2)],
      mortals: { a: traffic.sender([10, 11, 12, 14]), b: traffic.sender([20, 22]), receiver: traffic.receiver(recv) },
      immortals: { survivor: traffic.receiver(recv), closer: closerAfter('a', 'b') },
      check: traffic.check,
    };
  }),

  'sends and receives that are cancelled': party(() => {
    const traffic = new Traffic();
    return {
      make: ({ Channel }) => [new Channel(1)],
      mortals: { a: traffic.sender([10, 11, 12], IMPATIENT), b: traffic.sender([21, 22]) },
      immortals: { receiver: traffic.receiver(recv, 3), closer: closerAfter('a', 'b') },
      check: traffic.check,
    };
  }),

  'a channel that is closed in mid-send': party(() => {
    const traffic = new Traffic();
    return {
      make: ({ Channel }) => [new Channel(1)],
      mortals: { receiver: traffic.receiver(recv), sender: traffic.sender([10, 11, 12]), closer: closerAfter() },
      immortals: { survivor: traffic.receiver(recv), 'second closer': closerAfter('closer') },
      check: traffic.check,
    };
  }),

  'two threads that select from two channels': party(() => {
    const traffic = new Traffic();
    const choose = async (left, right, { select }, options) => (await select([left, right], options)).value;
    return {
      make: ({ Channel }) => [new Channel(1), new Channel(1)],
      mortals: {
        receiver: traffic.receiver(choose, 1),
        a: traffic.sender([12, 15]),
        b: (_, right) => traffic.sender([21, 24])(right),
      },
      immortals: { survivor: traffic.receiver(choose), closer: closerAfter('a', 'b') },
      check: traffic.check,
    };
  }),

  'a broadcast that laps its subscriber': party(() => {
    const numbers = [1, 2, 3, 4, 5];
    let sent = 0;
    async function subscriber(broadcast) {
      const subscription = broadcast.subscribe();
      let next;
      for (;;) {
        const value = await subscription.recv().catch((error) => error);
        if (isClosed(value)) break;
        if (value.code === 'ERR_LAGGED') {
          next &&= next + value.missed;
        } else {
          assert.equal(unwrap(value), next ?? unwrap(value), 'A value was skipped or repeated');
          next = unwrap(value) + 1;
        }
      }
      current.note(() => assert.ok(next === undefined || next > sent, 'The last values never came'));
    }
    async function sender(broadcast) {
      for (const number of numbers) {
        broadcast.send(wrap(number));
        current.note(() => sent++);
        if (number === 1) await new Promise((resolve) => setTimeout(resolve, 1));
      }
    }
    return {
      make: ({ Broadcast }) => [new Broadcast(2)],
      mortals: { subscriber, sender },
      immortals: { closer: closerAfter('sender') },
    };
  }),
};
