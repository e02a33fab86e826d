/** Each feature's small and large input, by group. A figure is named after a feature and a size. */
export const SIZES = {
  values: {
    rows: [3, 30_000],
    numbers: [7, 300_000],
    words: [7, 100_000],
    map: [5, 50_000],
    dictionary: [5, 50_000],
    dates: [1, 20_000],
    greek: [30, 2_000_000],
    buffer: [200, 6_000_000],
    error: [1],
  },
  spawning: {
    priority: [1, 700],
    key: [1, 700],
    bind: [3, 30_000],
    'bind-anew': [3, 30_000],
    transfer: [500, 5_000_000],
    'shared-array': [9, 1_000_000],
    'worker-local': [1, 700],
    'each-worker': [1],
    blocking: [1, 20],
    strand: [1, 700],
    timeout: [1, 700],
    signal: [1, 700],
    scope: [1, 700],
    'task-local': [1, 700],
  },
  loops: {
    'map-integers': [6, 70_000],
    'map-rows': [6, 30_000],
    'map-buffers': [300, 4_000_000],
    'map-async': [6, 30_000],
    'parallel-stream': [6, 70_000],
    range: [6, 3_000_000],
    stream: [3, 7000],
  },
  coordination: {
    'channel-integers': [1, 30_000],
    'channel-rows': [1, 7000],
    'channel-buffers': [300, 300_000],
    select: [1, 7000],
    broadcast: [1, 7000],
    mutex: [1, 7000],
    'rw-lock': [1, 7000],
    semaphore: [1, 7000],
    barrier: [1, 700],
  },
  sockets: {
    exchange: [40, 3_000_000],
    unix: [40, 3_000_000],
    lines: [1, 20_000],
    duplex: [40, 3_000_000],
    udp: [40, 30_000],
    'http-download': [40, 3_000_000],
    'http-upload': [40, 3_000_000],
    'http-chunks': [3, 3000],
  },
  tools: {
    metrics: [1],
    capacity: [1, 700],
    yield: [1, 700],
    poller: [1, 200],
    'wait-for': [1],
    simulate: [3, 13],
    'new-runtime': [1, 4],
  },
} as const;

export type Group = keyof typeof SIZES;

/** Uses a feature once, and checks the answer. */
export type Operation = () => PromiseLike<unknown>;

export type Features<Name extends Group> = Record<
  keyof (typeof SIZES)[Name],
  (size: number) => Operation | Promise<Operation>
>;

export function casesOf(group: Group): { feature: string; size: number; figure: string }[] {
  return Object.entries(SIZES[group]).flatMap(([feature, sizes]) =>
    sizes.map((size: number) => ({ feature, size, figure: `${feature} ${size}` })),
  );
}
