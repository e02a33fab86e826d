import { configure, main, spawnBlocking, task } from 'pilfer';

configure({ workers: 1 });

const describe = task(import.meta, () => {
  for (let line = 0; line < 1000; line++) console.log(line);
  console.log(process.argv[2], globalThis.preloaded, typeof globalThis.gc);
});

main(() => {
  spawnBlocking(describe);
});
