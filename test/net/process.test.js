import { execFile } from 'node:child_process';
import { cpSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import test from 'ava';
import { backends } from 'pilfer/poller';
import { isPosix, isWine } from '../platform.js';
import { temporaryPath } from '../poller/helpers.js';
import { GIVE_UP_MS } from '../runtime/fixtures/rendezvous.js';
import { node, printed } from '../runtime/helpers.js';

const programs = fileURLToPath(new URL('programs.js', import.meta.url));
const run = (...args) => node('--expose-gc', programs, ...args);

/** Gives only the output, since Node itself may warn that it cannot open a file. */
async function runWithFewDescriptors(...args) {
  const command = ['-c', 'ulimit -n 128 && exec "$@"', 'sh', process.execPath, programs, ...args];
  return (await promisify(execFile)('sh', command, { timeout: GIVE_UP_MS })).stdout;
}

for (const backend of backends()) {
  test(`${backend}: a listener keeps the process alive until it closes, and idle sockets do not`, async (t) => {
    t.deepEqual(await run('closeListener', backend), printed('true'));
  });

  test(`${backend}: a served listener keeps the process alive until it or its runtime closes`, async (t) => {
    for (const name of ['closeServed', 'closeRuntime']) t.deepEqual(await run(name, backend), printed('true'));
  });

  if (isPosix) {
    test(`${backend}: accept rejects when descriptors run out, and a loop waits until some are free`, async (t) => {
      t.is(await runWithFewDescriptors('exhaustAccept', backend), 'accept EMFILE\naccepted\n');
    });

    test(`${backend}: serve reports that descriptors have run out, and goes on when some are free`, async (t) => {
      t.is(await runWithFewDescriptors('exhaustServe', backend), 'EMFILE\n1 served\n');
    });
  }
}

if (isPosix) {
  test('on select, a socket past the limit fails when it has to wait, and nothing follows its partial write', async (t) => {
    const refusal = 'ERR_DESCRIPTOR_LIMIT';
    t.deepEqual(await run('passSelectLimit', 'select'), printed(refusal, refusal, 'EPIPE'));
  });
}

test("a connection's failure reaches onError after its listener has been collected", async (t) => {
  t.deepEqual(await run('failHandled'), printed('ASKED'));
});

test('a failure that is on its way as the process ends still reaches onError', async (t) => {
  t.deepEqual(await run('failLast'), printed('late'));
});

test("without onError, a connection's failure is printed and the process goes on", async (t) => {
  const { status, stderr } = await run('failUnhandled');
  t.is(status, 0);
  t.regex(stderr, /could not serve a connection: Error: As asked/);
});

// Wine makes no links.
if (!isWine) {
  test('without the addon, tasks run, and pilfer/net and pilfer/poller say how to get it', async (t) => {
    const copy = temporaryPath(t, 'pilfer');
    for (const name of ['package.json', 'dist/package']) cpSync(name, join(copy, name), { recursive: true });
    symlinkSync(join(process.cwd(), 'node_modules'), join(copy, 'node_modules'), 'junction');
    const source = `
    import { main, spawn, task } from 'pilfer';
    import { listen } from 'pilfer/net';
    import { waitFor } from 'pilfer/poller';
    export const double = task(import.meta, (n) => 2 * n);
    main(async () => {
      console.log(String(await spawn(double, 21)));
      for (const { reason } of await Promise.allSettled([listen({ port: 0 }), waitFor(0, 'readable')])) {
        console.log(reason.code, /npm rebuild pilfer/.exec(reason.message)[0]);
      }
    });`;
    writeFileSync(join(copy, 'app.js'), source);
    const advice = 'ERR_ADDON_MISSING npm rebuild pilfer';
    t.deepEqual(await node(join(copy, 'app.js')), printed('42', advice, advice));
  });
}
