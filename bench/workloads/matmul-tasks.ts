import { shared, sharedArray, spawn, task } from 'pilfer';
import { N } from './matmul-size.js';

const LOOP_BELOW = 32;

const matrix = () => sharedArray(Float64Array, N * N);

/** In row order. The product of `a` and `b` is added to `c`. Tasks reach them here, as Tokio's and Go's do by pointer. */
export const matrices = shared(import.meta, () => ({ a: matrix(), b: matrix(), c: matrix() }));

/** Multiplies the block of `a` at row `i` and column `k` by that of `b` at row `k` and column `j`. */
export function multiplyByLoops(size: number, i: number, j: number, k: number): void {
  const { a, b, c } = matrices;
  for (let row = i; row < i + size; row++) {
    const sums = row * N + j;
    for (let inner = k; inner < k + size; inner++) {
      const factor = a[row * N + inner];
      const terms = inner * N + j;
      for (let column = 0; column < size; column++) c[sums + column] += factor * b[terms + column];
    }
  }
}

// Not itself async: V8 compiles the loops to slower code when it inlines them into an async function.
export const multiply = task(import.meta, (size: number, i: number, j: number, k: number): unknown =>
  size < LOOP_BELOW ? multiplyByLoops(size, i, j, k) : multiplyQuadrants(size / 2, i, j, k),
);

/** Each quadrant of `c` is the sum of two products, so the four first ones finish before the four second ones start. */
async function multiplyQuadrants(half: number, i: number, j: number, k: number): Promise<void> {
  for (const inner of [k, k + half]) {
    await Promise.all([
      spawn(multiply, half, i, j, inner),
      spawn(multiply, half, i, j + half, inner),
      spawn(multiply, half, i + half, j, inner),
      spawn(multiply, half, i + half, j + half, inner),
    ]);
  }
}

/** The same recursion with plain calls. */
export function multiplySerially(size: number, i: number, j: number, k: number): void {
  if (size < LOOP_BELOW) {
    multiplyByLoops(size, i, j, k);
    return;
  }
  const half = size / 2;
  for (const inner of [k, k + half]) {
    multiplySerially(half, i, j, inner);
    multiplySerially(half, i, j + half, inner);
    multiplySerially(half, i + half, j, inner);
    multiplySerially(half, i + half, j + half, inner);
  }
}
