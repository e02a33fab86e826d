import type { Policy } from 'pilfer/lab';

/** A thief looks at two workers, and takes half of the longer queue. */
const twoChoices: Policy = (worker) => ({
  steal: 'half',
  victim() {
    const [a, b] = [worker.random(worker.workers), worker.random(worker.workers)];
    return worker.depthOf(a) >= worker.depthOf(b) ? a : b;
  },
});

export default twoChoices;
