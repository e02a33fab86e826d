import { Channel, parallel, spawn, spawnBlocking } from 'pilfer';
import { fail, fib, greet, hit, hits, square, user } from './tasks.ts';

/** Uses each kind of thread and of declaration. */
export async function tour() {
  const greetings = new Channel<string>(1);
  await user.run('ada', () => spawn(greet, greetings));
  await Promise.all([spawn(hit), spawn(hit)]);
  return {
    fib: await spawn(fib, 10),
    squares: await parallel.map([1, 2, 3], square),
    greeting: await greetings.recv(),
    hits: hits.count[0],
    blocking: await spawnBlocking(square, 5).catch(({ cause }) => cause.code),
    thrownAt: await spawn(fail).catch(({ stack }) => /([\w.]+:\d+):\d+/.exec(stack)?.[1]),
  };
}
