import { wrongType } from '../validate.js';
import { intern } from './definition.js';
import { moduleUrl } from './place.js';
import type { Task } from './task.js';
import { TaskHandle } from './task-handle.js';

type AsTask<Export> =
  Awaited<Export> extends (...args: infer Args) => infer Returned
    ? Task<Args, Returned>
    : Export extends Task
      ? Export
      : undefined;

export type TasksOf<Module> = { readonly [Name in keyof Module]: AsTask<Module[Name]> };

/**
 * The exports of an ESM or CommonJS module as tasks. Only the workers load it. A worker file written for Piscina or
 * tinypool runs unchanged.
 *
 * @example
 * const images = tasksFrom<typeof import('./images.js')>(new URL('./images.js', import.meta.url));
 * await spawn(images.resize, pixels, 640);
 */
export function tasksFrom<Module = Record<string, (...args: unknown[]) => unknown>>(
  module: string | URL,
): TasksOf<Module> {
  const url = moduleUrl(module);
  if (url === undefined) throw wrongType('The argument of tasksFrom', 'a URL or an absolute path', module);
  return new Proxy<Record<string, TaskHandle>>(Object.create(null), {
    get(tasks, exportName) {
      // `await` looks for `then`, and must not find a task.
      if (typeof exportName === 'symbol' || exportName === 'then') return undefined;
      tasks[exportName] ??= new TaskHandle(intern({ url, exportName }));
      return tasks[exportName];
    },
  }) as unknown as TasksOf<Module>;
}
