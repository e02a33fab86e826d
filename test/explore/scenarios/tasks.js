import { onRuntime } from './runtime.js';

const nothing = () => {};
const spawnEach = (context, names, options) =>
  Promise.all([...names].map((name) => context.spawn(name, nothing, options)));

/** The events that a dead worker had collected are the `Undertaker`'s to find, and it is not simulated. */
const SERVER = { workers: 2, hasPoller: true, isMortal: false };
const serve = (host, name, body) =>
  host.spawn(name, body, { kind: 'served', onHeld: (task) => host.becomeReadable(task) });

export const scenarios = {
  'one task after another, in a reused record': onRuntime({ workers: 1 }, async (host) => {
    for (const name of 'abc') await host.spawn(name);
  }),

  'a backlog that outgrows its lane': onRuntime({ workers: 2 }, (host) => spawnEach(host, 'abcde')),

  'children that overflow the local queue': onRuntime({ workers: 2 }, (host) =>
    host.spawn('a', async (task) => {
      await spawnEach(task, '1234');
      await spawnEach(task, '5');
    }),
  ),

  'children that nobody waits for': onRuntime({ workers: 2 }, (host) =>
    host.spawn('a', (task) => void task.spawn('b', (child) => void child.spawn('c'))),
  ),

  'children that must be stolen': onRuntime({ workers: 2 }, (host) =>
    host.spawn('a', (task) => {
      spawnEach(task, '123');
      task.computeUntilStarted('a/1', 'a/2', 'a/3');
    }),
  ),

  'children that are stolen together': onRuntime(
    { workers: 3, policy: { order: 'oldest', steal: (available) => available, stealsFirst: true } },
    (host) =>
      host.spawn('a', (task) => {
        for (const name of '12') task.spawn(name, (child) => child.computeUntilStarted('a/1', 'a/2'));
        task.computeUntilStarted('a/1', 'a/2');
      }),
  ),

  'children in the global queue': onRuntime({ workers: 2, policy: { queue: 'global' } }, (host) =>
    host.spawn('a', (task) => spawnEach(task, '123')),
  ),

  'children that nobody may steal': onRuntime({ workers: 2, policy: { order: 'oldest', steal: 'none' } }, (host) =>
    host.spawn('a', (task) => spawnEach(task, '1234')),
  ),

  'a burst that needs every worker': onRuntime({ workers: 3 }, (host) => {
    for (const name of 'abc') host.spawn(name, (task) => task.computeUntilStarted(...'abc'));
  }),

  'a burst as the workers go back to sleep': onRuntime({ workers: 2 }, async (host) => {
    await host.spawn('first');
    for (const name of 'ab') host.spawn(name, (task) => task.computeUntilStarted(...'ab'));
  }),

  'a task that computes after it resumes': onRuntime({ workers: 2 }, async (host) => {
    host.spawn('a', async (task) => {
      await task.whenStarted('b');
      task.computeUntilStarted('c');
    });
    await host.spawn('b');
    await host.spawn('c');
  }),

  'a burst while every worker dozes': onRuntime({ workers: 3 }, async (host) => {
    for (const home of [0, 1, 2]) host.spawn(`dozer ${home}`, (task) => task.whenStarted(...'abc'), { home });
    await host.whenStarted('dozer 0', 'dozer 1', 'dozer 2');
    for (const name of 'abc') host.spawn(name, (task) => task.computeUntilStarted(...'abc'));
  }),

  'more suspended tasks than the pacer allows': onRuntime({ workers: 1 }, (host) => {
    for (const name of 'abcde') host.spawn(name, (task) => task.whenStarted(...'abcde'));
  }),

  'pinned tasks': onRuntime({ workers: 2 }, (host) => {
    host.spawn('a', (task) => spawnEach(task, '123', { home: 1 }), { home: 0 });
    host.spawn('b', nothing, { home: 1 });
  }),

  priorities: onRuntime({ workers: 2 }, (host) => {
    host.spawn('a', (task) => task.spawn('b', nothing, { priority: 'high' }), { priority: 'low' });
  }),

  'a module that has yet to load': onRuntime({ workers: 2 }, (host) => {
    spawnEach(host, 'ab', { kind: 'unloaded' });
    host.spawn('c', nothing, { kind: 'unloaded', home: 0 });
  }),

  'a held task that another worker releases': onRuntime({ workers: 2 }, async (host) => {
    let held;
    host.spawn('held', nothing, { home: 1, onHeld: (task) => (held = task) });
    const release = (task) => task.release(held);
    for (let attempt = 0; !(await host.spawn(`release ${attempt}`, release, { home: 0 })); attempt++);
  }),

  'handlers that compute, one socket after another': onRuntime(SERVER, async (host) => {
    for (const name of 'abc') {
      serve(host, name, (task) => task.computeUntilStarted(...'abc'));
      await host.whenStarted(name);
    }
  }),

  'a socket while every regular worker computes': onRuntime(SERVER, async (host) => {
    for (const name of 'ab') host.spawn(name, (task) => task.computeUntilStarted(...'abc'));
    await host.whenStarted(...'ab');
    serve(host, 'c', (task) => task.spawn('d'));
  }),

  'long tasks among waiting handlers': onRuntime(SERVER, async (host) => {
    const long = (name) => host.spawn(name, (task) => task.computeFor(20), { kind: 'long' });
    await long('a');
    host.spawn('b', (task) => task.whenStarted('d', 'e'));
    serve(host, 'c', (task) => task.whenStarted('d', 'e'));
    await host.whenStarted('b', 'c');
    long('d');
    long('e');
  }),
};
