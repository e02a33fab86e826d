import { once } from 'node:events';
import test from 'ava';
import { configure, spawn } from 'pilfer';
import { blockUntil, counter } from './fixtures/rendezvous.js';
import * as tasks from './fixtures/tasks.js';
import { printed, program, times } from './helpers.js';

test('all 1,000 lines that a task logs reach a pipe, even if the program exits at once', async (t) => {
  const lines = times(1000, (n) => `line ${n}`);
  const result = await program(async (lines) => {
    await Promise.all([spawn(tasks.log, 'log', lines), spawn(tasks.log, 'error', lines)]);
    process.exit();
  }, lines);
  t.deepEqual(result, { ...printed(...lines), stderr: printed(...lines).stdout });
});

test('a line appears while its task spins and the main thread is blocked', async (t) => {
  const running = program(() => {
    spawn(tasks.spin, counter(), 'before the spin');
    blockUntil(counter(), 1);
  });
  await Promise.race([once(running.child.stdout, 'data'), running]);
  running.child.kill();
  t.like(await running, { status: 'SIGTERM', stdout: 'before the spin\n' });
});

test("workers never tear each other's lines, even those longer than a pipe holds", async (t) => {
  const [width, repeats] = [300_000, 20];
  const { stdout } = await program(
    async (width, repeats) => {
      configure({ workers: 3 });
      const arrivals = counter();
      await Promise.all(
        [...'abc'].map((letter) => spawn(tasks.meetThenLog, arrivals, 3, letter.repeat(width), repeats)),
      );
    },
    width,
    repeats,
  );
  const whole = stdout.split('\n').filter((line) => line === line[0]?.repeat(width));
  t.is(whole.length, 3 * repeats);
});

test('a task that logs is unharmed when the reader has gone', async (t) => {
  const running = program(() => spawn(tasks.log, 'log', Array(1000).fill('x'.repeat(1000))));
  running.child.stdout.destroy();
  t.like(await running, { status: 0, stderr: '' });
});
