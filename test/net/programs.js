/** Whole programs. The first argument names the one to run, and the second its back end. */

import { closeSync, openSync } from 'node:fs';
import { devNull } from 'node:os';
import { setImmediate as turn } from 'node:timers/promises';
import { configure, defaultRuntime } from 'pilfer';
import { bindUdp, connect, listen } from 'pilfer/net';
import { ask } from './helpers.js';
import { countLines } from './tasks.js';

const [name, poller] = process.argv.slice(2);
configure({ workers: 1, poller });

/** Takes every descriptor up to `limit`, and returns a function that gives them back. */
function exhaust(limit = Infinity) {
  const taken = [];
  try {
    while ((taken.at(-1) ?? 0) < limit) taken.push(openSync(devNull));
  } catch {}
  return () => taken.forEach((fd) => void closeSync(fd));
}

const serve = (listener) => listener.serve(countLines);
const closeIt = (listener) => listener.close();

/** The timer fires only if the listener holds the process open. */
async function liveUntilClosed(use, close) {
  const listener = await listen({ port: 0 });
  await use(listener);
  setTimeout(close, 100, listener).unref();
  process.on('exit', () => console.log(listener.closed));
}

async function failAfterListenerIsGone(options) {
  let listener = await listen({ port: 0 });
  listener.serve(countLines, options());
  const client = await connect(listener.address);
  await ask(client, 'a');
  listener.close();
  const gone = new WeakRef(listener);
  listener = undefined;
  do await turn().then(() => globalThis.gc());
  while (gone.deref() !== undefined);
  await ask(client, 'fail');
  await defaultRuntime().close();
}

const PROGRAMS = {
  closeListener: () => liveUntilClosed(({ address }) => Promise.all([connect(address), bindUdp({ port: 0 })]), closeIt),
  closeServed: () => liveUntilClosed(serve, closeIt),
  closeRuntime: () => liveUntilClosed(serve, () => defaultRuntime().close()),
  failHandled: () => failAfterListenerIsGone(() => ({ onError: ({ code }) => console.log(code) })),
  failUnhandled: () => failAfterListenerIsGone(() => ({})),

  /** Posts what a worker would, in the event loop's last turn. */
  async failLast() {
    const listener = await listen({ port: 0 });
    listener.serve(countLines, { onError: ({ message }) => console.log(message) });
    await defaultRuntime().close();
    listener.close();
    await turn();
    await turn();
    const channel = new BroadcastChannel('pilfer.net.0');
    channel.postMessage([1, 'late']);
    channel.unref();
  },

  async exhaustAccept() {
    const listener = await listen({ port: 0 });
    const client = await connect(listener.address);
    const restore = exhaust();
    console.log(await listener.accept().catch(({ code, syscall }) => `${syscall} ${code}`));
    const next = listener[Symbol.asyncIterator]().next();
    // A loop that spun on promises would never let this run.
    setImmediate(restore);
    await (await next).value.write('accepted');
    console.log(String(await client.read()));
    listener.close();
  },

  async exhaustServe() {
    const listener = await listen({ port: 0 });
    const client = await connect(listener.address);
    const warm = await listen({ port: 0 });
    warm.serve(countLines);
    await ask(await connect(warm.address), 'a');
    const restore = exhaust();
    console.log((await new Promise((onError) => listener.serve(countLines, { onError }))).code);
    restore();
    console.log(await ask(client, 'served'));
    await defaultRuntime().close();
  },

  async passSelectLimit() {
    const listener = await listen({ port: 0 });
    await connect(listener.address);
    exhaust(1024);
    const socket = await listener.accept();
    for (const use of [() => socket.read(), () => socket.write(Buffer.alloc(2 ** 25)), () => socket.write('later')]) {
      console.log(await use().catch(({ code }) => code));
    }
    listener.close();
  },
};

await PROGRAMS[name]();
