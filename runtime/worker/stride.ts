/** A step costs as much as a few tiny tasks, so while they stay tiny more and more are started in each. */

const MAX_STRIDE = 128;
export const QUICK_STEP_MS = 0.1;
/** A power of two. It bounds the delay to the event loop when a function turns slow without warning. */
const TASKS_PER_CLOCK_READ = 16;

export function adaptStride(stride: number, elapsedMs: number): number {
  return elapsedMs > QUICK_STEP_MS ? 1 : Math.min(MAX_STRIDE, stride * 2);
}

export function isClockDue(tasksLeft: number): boolean {
  return (tasksLeft & (TASKS_PER_CLOCK_READ - 1)) === 0;
}
