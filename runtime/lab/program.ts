import { MAX_TASKS } from '../arena.js';
import { coded } from '../errors.js';
import { type Checks, checkNumber, checkOptions, wrongType } from '../validate.js';

/** A task that computes, then spawns its children and waits for them. One object may stand for many tasks. */
export interface SimulatedTask {
  readonly microseconds: number;
  readonly children?: readonly SimulatedTask[] | undefined;
}

export interface Shape {
  readonly tasks: number;
  /** Microseconds of computing: in all, and along the longest chain of tasks. */
  readonly work: number;
  readonly span: number;
}

/** A day, which a clock can add a nanosecond to. */
const MAX_MICROSECONDS = 86_400e6;

const checkDuration = (name: string, value: unknown) => checkNumber(name, value, 0, MAX_MICROSECONDS, false);

const TASK: Checks<SimulatedTask> = {
  microseconds() {},
  children(name, value) {
    if (!Array.isArray(value)) throw wrongType(name, 'an array of tasks', value);
  },
};

/** `2 ** levels - 1` tasks of one size. */
export function binaryTree(levels: number, microseconds: number): SimulatedTask {
  checkNumber('levels', levels, 1, Math.log2(MAX_TASKS), true);
  let tree: SimulatedTask = { microseconds };
  for (let level = 1; level < levels; level++) tree = { microseconds, children: [tree, tree] };
  return tree;
}

/** Checks a program too. It keeps its own stack, since a chain of tasks can be deeper than JavaScript's. */
export function shapeOf(root: SimulatedTask): Shape {
  const shapes = new Map<SimulatedTask, Shape>();
  const open = new Set<SimulatedTask>();
  for (const stack = [root]; stack.length > 0;) {
    const task = stack[stack.length - 1];
    if (shapes.has(task)) {
      stack.pop();
    } else if (open.delete(task)) {
      shapes.set(task, combine(task, shapes));
    } else {
      checkOptions('task', task, TASK);
      checkDuration('task.microseconds', task.microseconds);
      open.add(task);
      for (const child of task.children ?? []) {
        if (open.has(child)) throw coded(TypeError, 'ERR_INVALID_ARG_VALUE', 'A task is its own descendant');
        stack.push(child);
      }
    }
  }
  return shapes.get(root) as Shape;
}

function combine({ microseconds, children = [] }: SimulatedTask, shapes: Map<SimulatedTask, Shape>): Shape {
  const shape = { tasks: 1, work: microseconds, span: microseconds };
  for (const child of children) {
    const { tasks, work, span } = shapes.get(child) as Shape;
    shape.tasks += tasks;
    shape.work += work;
    shape.span = Math.max(shape.span, microseconds + span);
  }
  checkNumber('The number of tasks', shape.tasks, 1, MAX_TASKS, true);
  checkDuration("The tasks' microseconds in all", shape.work);
  return shape;
}
