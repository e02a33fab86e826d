const MAX_DEPTH = 32;

const postponed: (() => void)[] = [];
let depth = 0;

/**
 * Takes one step along a chain of sources, which may be longer than the stack is deep. The step is taken now, or else
 * before the outermost call returns.
 */
export function shallowly(step: () => void): void {
  if (depth === MAX_DEPTH) {
    postponed.push(step);
    return;
  }
  depth++;
  try {
    step();
    while (depth === 1 && postponed.length > 0) postponed.pop()?.();
  } finally {
    depth--;
  }
}
