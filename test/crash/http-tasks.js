import { task } from 'pilfer';
import { serve } from 'pilfer/http';
import { plain } from '../http/apps.js';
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

/** Has this worker die just before it marks any server's ledger as closing. */
export const dieAtLedgerClose = task(import.meta, () => {
  const { store } = Atomics;
  Atomics.store = (words, index, value) => {
    if (index === 0 && value === 1 && new Error().stack.includes('Ledger.close')) process.exit(7);
    return store(words, index, value);
  };
});
