/** The whole of a migration: the same job before and after. */

import { Runtime, tasksFrom } from 'pilfer';
import { Piscina } from 'piscina';

const WORKER = new URL('./worker.js', import.meta.url);

export const workerData = { compilerOptions: { target: 'es2017', module: 'commonjs', removeComments: true } };

export async function withPiscina(files: string[], options = {}): Promise<string[]> {
  const pool = new Piscina({ filename: WORKER.href, workerData, ...options });
  try {
    return await Promise.all(files.map((file) => pool.run(file)));
  } finally {
    await pool.destroy();
  }
}

export async function withPilfer(files: string[], options = {}): Promise<string[]> {
  await using runtime = new Runtime({ workerData, ...options });
  const worker = tasksFrom<typeof import('./worker.js')>(WORKER);
  return await Promise.all(files.map((file) => runtime.spawn(worker.default, file)));
}
