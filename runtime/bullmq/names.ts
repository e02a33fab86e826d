import { types } from 'node:util';
import { coded } from '../errors.js';
import { isForeignTask, notATask, TaskHandle } from '../tasks/task-handle.js';
import { show, wrongType } from '../validate.js';

/** Tasks by the names that their jobs have. It may be a module's namespace: what is not a task is left out. */
export type Tasks = Readonly<Record<string, unknown>>;

/**
 * The only tasks that a queue's jobs can name.
 *
 * @internal
 */
export class Names {
  readonly tasks = new Map<string, TaskHandle>();

  constructor(tasks: Tasks) {
    if (types.isProxy(tasks)) {
      const message = "tasks must list each task by name, as in { resize: images.resize }: tasksFrom's has no list";
      throw coded(TypeError, 'ERR_INVALID_ARG_TYPE', message);
    }
    for (const [name, task] of Object.entries(tasks ?? {})) {
      if (isForeignTask(task)) throw notATask(task);
      if (task instanceof TaskHandle) this.tasks.set(name, task);
    }
    if (this.tasks.size === 0) throw wrongType('tasks', 'an object that holds at least one task', tasks);
  }

  taskNamed(name: string): TaskHandle {
    const task = this.tasks.get(name);
    if (task !== undefined) return task;
    throw coded(Error, 'ERR_TASK_NOT_FOUND', `The consumer has no task named ${show(name)}`);
  }

  /** The task's name, and those of its bound arguments that the consumer does not have under that name. */
  nameOf(task: TaskHandle): [name: string, bound: unknown[]] {
    const listed = [...this.tasks].filter(([, { definition }]) => definition === task.definition);
    const exact = listed.find(([, { bindings, leading }]) => bindings === task.bindings && leading === task.leading);
    if (exact !== undefined) return [exact[0], []];
    const unbound = listed.find(([, { isBound }]) => !isBound);
    if (unbound !== undefined) return [unbound[0], task.boundArguments()];
    throw coded(Error, 'ERR_TASK_NOT_FOUND', `Task ${task.definition.label} is not among the queue's tasks`);
  }
}
