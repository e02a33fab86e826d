import { coded, WorkerCrashedError } from '../errors.js';
import { isModuleBodyCalling } from '../tasks/call-sites.js';
import { type Definition, findDeclared, INTERNAL, type TaskFunction } from '../tasks/definition.js';
import { isForeignTask, notATask } from '../tasks/task-handle.js';
import type { ToHost } from '../transport/protocol.js';
import { findExport } from './find-export.js';
import { load, type Namespace } from './loaders/index.js';
import { poseAsPool } from './pool-state.js';

/** Imports task modules on a worker, each once, and finds the functions in them. */
export class Modules {
  private readonly imports = new Map<string, Promise<Namespace>>();
  private readonly imported = new Set([INTERNAL]);
  private readonly fatal: ReadonlyMap<string, unknown>;
  private readonly tellHost: (message: ToHost) => void;
  /** Starts with the thread's import of Pilfer, which in a bundle is that of the application too. */
  private inProgress = 1;

  /** `fatal` holds the modules that keep killing the workers that import them, and how. */
  constructor(fatal: ReadonlyMap<string, unknown>, tellHost: (message: ToHost) => void) {
    this.fatal = fatal;
    this.tellHost = tellHost;
  }

  /** Ends the import that the thread began with. */
  started(): void {
    this.inProgress--;
  }

  /** Whether the caller is a module that is being imported, and not one of the tasks that run in the meantime. */
  get isImportCalling(): boolean {
    return this.inProgress > 0 && isModuleBodyCalling();
  }

  /** The function, if it can be had without waiting. */
  findNow({ locator }: Definition): TaskFunction | undefined {
    return 'ordinal' in locator && this.imported.has(locator.url) ? findDeclared(locator)?.fn : undefined;
  }

  async find(definition: Definition): Promise<TaskFunction> {
    const { locator } = definition;
    if ('exportName' in locator) poseAsPool(locator.url);
    const loading = this.imports.get(locator.url) ?? this.import(locator.url);
    this.imports.set(locator.url, loading);
    const namespace = await loading;

    if ('exportName' in locator) {
      const found = await findExport(namespace, locator.exportName);
      if (typeof found === 'function') return found as TaskFunction;
      if (isForeignTask(found)) throw notATask(found);
      throw coded(TypeError, 'ERR_TASK_NOT_FOUND', `${locator.url} exports no function named "${locator.exportName}"`);
    }
    const fn = findDeclared(locator)?.fn;
    if (fn !== undefined) return fn;
    throw coded(
      Error,
      'ERR_TASK_MISMATCH',
      `A worker imported ${locator.url} and did not find task ${definition.label} in the same place. ` +
        'Declare tasks at the top level of their module, in the same order on every thread.',
    );
  }

  private async import(url: string): Promise<Namespace> {
    if (this.fatal.has(url)) {
      throw new WorkerCrashedError(`Workers keep dying as they import ${url}`, { cause: this.fatal.get(url) });
    }
    this.inProgress++;
    this.tellHost({ kind: 'importing', url });
    try {
      const namespace: Namespace = await load(url);
      this.imported.add(url);
      return namespace;
    } finally {
      this.inProgress--;
      this.tellHost({ kind: 'imported', url });
    }
  }
}

export function spawnDuringImport(): Error {
  return coded(
    Error,
    'ERR_SPAWN_DURING_IMPORT',
    'A module called spawn while a worker was importing it. Every worker imports a task module, ' +
      'so move that call into main(async () => { ... }) or into a task.',
  );
}
