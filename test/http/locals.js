import { AsyncLocalStorage } from 'node:async_hooks';
import { createServer } from 'node:http';
import { setImmediate as turn } from 'node:timers/promises';
import { task, taskLocal } from 'pilfer';

export const user = taskLocal(import.meta);
const path = new AsyncLocalStorage();

/** Replies with the values that a request arrived with, and then with its own. */
export const remembering = task(import.meta, () =>
  createServer((request, response) => {
    const inherited = [user.getStore(), path.getStore()];
    const reply = async () => {
      await turn();
      // As if the connection had been idle for a while, its next request gets a new stream.
      response.on('close', () => request.socket.forget());
      response.end(`<${[...inherited, user.getStore(), path.getStore()]}>`);
    };
    user.run(request.url, () => path.run(request.url, reply));
  }),
);
