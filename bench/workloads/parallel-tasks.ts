import { task } from 'pilfer';

const MAX_ITERATIONS = 1000;

/** The upper half of the set, so that nearly all of the work is in the last rows. Returns the iterations made. */
export const mandelbrot = task(import.meta, (lo: number, hi: number, pixels: Uint16Array, width: number): number => {
  let total = 0;
  for (let row = lo; row < hi; row++) total += renderRow(row, pixels, width);
  return total;
});

function renderRow(row: number, pixels: Uint16Array, width: number): number {
  const im = 1.5 * (1 - (row * width) / pixels.length);
  let total = 0;
  for (let column = 0; column < width; column++) {
    const re = (3 * column) / width - 2;
    let iterations = 0;
    for (let x = 0, y = 0; x * x + y * y <= 4 && iterations < MAX_ITERATIONS; iterations++) {
      const next = x * x - y * y + re;
      y = 2 * x * y + im;
      x = next;
    }
    pixels[row * width + column] = iterations;
    total += iterations;
  }
  return total;
}
