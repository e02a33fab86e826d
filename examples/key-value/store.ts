import { task } from 'pilfer';
import { reply } from './protocol.js';

const values = new Map<string, string>();

/** The forms of each command, told apart by how many arguments they take. */
const commands: Record<string, ((...args: string[]) => string)[]> = {
  PING: [() => reply.status('PONG'), reply.bulk],
  ECHO: [reply.bulk],
  GET: [(key) => reply.bulk(values.get(key))],
  SET: [
    (key, value) => {
      values.set(key, value);
      return reply.status('OK');
    },
  ],
};

const run = task(import.meta, ([name, ...args]: string[]): string => {
  const forms = commands[name.toUpperCase()];
  if (!forms) return reply.error(`unknown command '${name}'`);
  const form = forms.find(({ length }) => length === args.length);
  return form ? form(...args) : reply.error(`wrong number of arguments for '${name}' command`);
});

/** Every worker has its own `values`, but tasks with one key run on one worker, so all connections see the same. */
export const execute = run.with({ key: 'store' });
