import ava from 'ava';
import { configure } from 'pilfer';
import { backends } from 'pilfer/poller';
import { GIVE_UP_MS } from '../runtime/fixtures/rendezvous.js';
import { addresses } from './cases/addresses.js';
import { datagrams } from './cases/datagrams.js';
import { moves } from './cases/moves.js';
import { reading } from './cases/reading.js';
import { serving } from './cases/serving.js';
import { streams } from './cases/streams.js';
import { writing } from './cases/writing.js';

/** A thread keeps its back end for good, so each needs a process, and so a test file, of its own. */
export function testBackend(poller) {
  // Serial, because some count descriptors and select has few.
  const declare = backends().includes(poller) ? ava.serial : ava.skip;
  const test = (title, body) =>
    declare(title, (t) => {
      t.timeout(GIVE_UP_MS);
      return body(t);
    });
  configure({ poller });
  for (const cases of [addresses, reading, writing, datagrams, streams, moves, serving]) cases(test, poller);
}
