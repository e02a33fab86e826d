import { threadId } from 'node:worker_threads';
import { task } from 'pilfer';
import { serve } from 'pilfer/http';
import { plain } from '../http/apps.js';
import { get } from '../http/helpers.js';
import { arrive, blockUntil } from '../runtime/fixtures/rendezvous.js';

/** Leaves a server running on this worker. Nothing times its connections out. */
export const startServer = task(import.meta, async (log) => {
  const server = await serve(plain.bind(log, { keepAliveTimeout: 0 }), { port: 0 });
  return server.address.port;
});

export const blockThenExit = task(import.meta, (started, gate) => {
  arrive(started);
  blockUntil(gate, 1);
  process.exit(7);
});

/** After a request for `/parse`, its thread stays in Node's parser, which skips blank lines without calling out. */
export const parsesAtLength = task(import.meta, (parsing) => (request, response) => {
  if (request.url !== '/parse') return response.end('0');
  const bytes = Buffer.concat([Buffer.alloc(2 ** 26, '\r\n'), Buffer.from(get('/'))]);
  setImmediate(() => {
    Atomics.store(parsing, 1, threadId);
    arrive(parsing);
    for (;;) request.socket.emit('data', bytes);
  });
});

/** Has this worker die just before it marks any server's ledger as closing. */
export const dieAtLedgerClose = task(import.meta, () => {
  const { store } = Atomics;
  Atomics.store = (words, index, value) => {
    if (index === 0 && value === 1 && new Error().stack.includes('Ledger.close')) process.exit(7);
    return store(words, index, value);
  };
});
