import { execFileSync } from 'node:child_process';
import { setImmediate as turn } from 'node:timers/promises';
import { connect, listen } from 'pilfer/net';
import { isWine } from '../platform.js';
import { connectedPair, during } from '../poller/helpers.js';
import { runtimeFor } from '../runtime/helpers.js';

/** Far more than the kernel holds for a `narrowPair`. */
export const FLOOD_BYTES = 2 ** 21;

export const narrowPair = (t) => connectedPair(t, { port: 0 }, { sendBufferSize: 2 ** 16, receiveBufferSize: 2 ** 17 });
export const readAll = async (socket) => {
  const chunks = [];
  for await (const chunk of socket) chunks.push(chunk);
  return Buffer.concat(chunks);
};

export async function ask(socket, line) {
  await socket.write(`${line}\n`);
  return String(await socket.readUntil('\n')).trimEnd();
}

export async function isPending(promise) {
  const pending = Symbol();
  return (await Promise.race([promise, turn(pending)])) === pending;
}

/** Starts an operation, and cancels it once it waits. */
export async function cancelWaiting(t, start) {
  const controller = new AbortController();
  const operation = start({ signal: controller.signal });
  t.true(await isPending(operation));
  controller.abort(new Error('Cancelled'));
  await t.throwsAsync(operation, { is: controller.signal.reason });
}

/** `failure` resolves to the first error that reaches `onError`. */
export async function served(t, task, { workers = 2, address = { port: 0 }, ...options }) {
  const runtime = runtimeFor(t, workers, options);
  const listener = await during(t, listen(address));
  const failure = new Promise((onError) => listener.serve(task.with({ runtime }), { onError }));
  return { runtime, listener, failure, dial: () => during(t, connect(listener.address)) };
}

/** A key and its certificate, in one text. Wine cannot run openssl, so it is given one. */
export function selfSigned() {
  if (isWine) return Buffer.from(process.env.SELF_SIGNED);
  const args = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout -';
  return execFileSync('openssl', args.split(' '), { stdio: 'pipe' });
}
