import { spawn, task } from 'pilfer';

const LOOP_BELOW = 32;

/** Square, `n` wide and in row order. The product of `a` and `b` is added to `c`. */
export interface Matrices {
  n: number;
  a: Float64Array;
  b: Float64Array;
  c: Float64Array;
}

/** Multiplies the block of `a` at row `i` and column `k` by that of `b` at row `k` and column `j`. */
export function multiplyByLoops({ n, a, b, c }: Matrices, size: number, i: number, j: number, k: number): void {
  for (let row = i; row < i + size; row++) {
    for (let inner = k; inner < k + size; inner++) {
      const factor = a[row * n + inner];
      for (let column = j; column < j + size; column++) c[row * n + column] += factor * b[inner * n + column];
    }
  }
}

/** Each quadrant of `c` is the sum of two products, so the four first ones finish before the four second ones start. */
export const multiply = task(
  import.meta,
  async (m: Matrices, size: number, i: number, j: number, k: number): Promise<void> => {
    if (size < LOOP_BELOW) return multiplyByLoops(m, size, i, j, k);
    const half = size / 2;
    for (let inner = k; inner < k + size; inner += half) {
      await Promise.all([
        spawn(multiply, m, half, i, j, inner),
        spawn(multiply, m, half, i, j + half, inner),
        spawn(multiply, m, half, i + half, j, inner),
        spawn(multiply, m, half, i + half, j + half, inner),
      ]);
    }
  },
);

/** The same recursion with plain calls. */
export function multiplySerially(m: Matrices, size: number, i: number, j: number, k: number): void {
  if (size < LOOP_BELOW) {
    multiplyByLoops(m, size, i, j, k);
    return;
  }
  const half = size / 2;
  for (let inner = k; inner < k + size; inner += half) {
    multiplySerially(m, half, i, j, inner);
    multiplySerially(m, half, i, j + half, inner);
    multiplySerially(m, half, i + half, j, inner);
    multiplySerially(m, half, i + half, j + half, inner);
  }
}
