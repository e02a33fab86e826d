import { binaryTree, type SimulatedTask } from 'pilfer/lab';

const MICROSECONDS = 10;
const leaf: SimulatedTask = { microseconds: MICROSECONDS };
const over = (children: SimulatedTask[]): SimulatedTask => ({ ...leaf, children });
const fan = (width: number, child: SimulatedTask) => over(Array(width).fill(child));

function fib(n: number): SimulatedTask {
  let [smaller, larger] = [leaf, leaf];
  for (let size = 2; size <= n; size++) [smaller, larger] = [larger, over([larger, smaller])];
  return larger;
}

/** Each phase is a tree beside the rest of the program, which a thief finds only one phase at a time. */
function spine(phases: number, limb: SimulatedTask): SimulatedTask {
  let rest = limb;
  for (let phase = 1; phase < phases; phase++) rest = over([rest, limb]);
  return rest;
}

/** Every task computes for 10 µs. */
export const programs: Record<string, SimulatedTask> = {
  tree: binaryTree(17, MICROSECONDS),
  'small-tree': binaryTree(14, MICROSECONDS),
  fib: fib(24),
  skynet: fan(10, fan(10, fan(10, fan(10, fan(10, leaf))))),
  spine: spine(128, binaryTree(10, MICROSECONDS)),
  flat: fan(50_000, leaf),
};
