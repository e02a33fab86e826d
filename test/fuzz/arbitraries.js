import * as fc from 'fast-check';

/** Sizes at which the codec changes its method, or its scratch buffer grows. */
const THRESHOLDS = [0, 4, 8, 12, 24, 128, 256, 512, 1024, 4096, 8192];
const size = fc
  .tuple(fc.constantFrom(...THRESHOLDS), fc.integer({ min: -2, max: 2 }))
  .map(([at, by]) => Math.abs(at + by));

const codeUnit = fc.constantFrom('a', ' ', '\0', '"', '\xff', '\u0100', '\ufeff', '\ud800', '\udfff', '😀');
const string = fc.oneof(
  { weight: 3, arbitrary: fc.string({ maxLength: 40, size: 'max' }) },
  { weight: 3, arbitrary: fc.string({ unit: codeUnit, size: 'medium' }) },
  fc.tuple(size, fc.string({ minLength: 1 }), codeUnit).map(([length, text, last]) => last.padStart(length, text)),
);
const key = fc.oneof(
  fc.constantFrom('a', 'b', '', '0', '7', '-1', '4294967294', '__proto__', 'constructor', 'stack', 'cause', '\ud800'),
  string,
);

export const primitive = fc.oneof(
  fc.constantFrom(undefined, null, true, false, -0, NaN, 2 ** 30, 2 ** 30 - 1, -(2 ** 30), -(2 ** 30) - 1, 2 ** 31),
  fc.integer(),
  fc.double(),
  fc.bigInt(),
  string,
);

/** Objects that hold no others, and that `structuredClone` and Pilfer treat alike. */
export const leaf = fc.oneof(
  fc.date(),
  primitive.map(Object),
  fc.constantFrom(/a+/dgimsuy, /\//, /(?:)/),
  fc.oneof(fc.int8Array(), fc.uint8ClampedArray(), fc.uint16Array(), fc.float64Array(), fc.bigInt64Array()),
  fc.uint8Array({ size: 'medium' }).map(({ buffer }) => buffer),
  fc.uint8Array().map(({ buffer }) => new DataView(buffer)),
);

const BUFFERS = [
  (length) => new ArrayBuffer(length),
  (length) => new ArrayBuffer(length, { maxByteLength: 2 * length }),
  (length) => new SharedArrayBuffer(length),
];
const buffer = fc
  .tuple(fc.constantFrom(...BUFFERS), size, fc.uint8Array({ minLength: 1 }))
  .map(([make, length, pattern]) => Buffer.from(make(length)).fill(pattern).buffer);

const VIEWS = [Buffer, DataView, Uint8Array, Int16Array, Uint32Array, Float32Array, BigUint64Array];
const view = fc.tuple(buffer, fc.constantFrom(...VIEWS), fc.nat(3), fc.nat(3)).map(([whole, View, before, after]) => {
  const width = View.BYTES_PER_ELEMENT ?? 1;
  const count = Math.floor(whole.byteLength / width);
  const range = [Math.min(before, count) * width, Math.max(0, count - before - after)];
  return View === Buffer ? Buffer.from(whole, ...range) : new View(whole, ...range);
});

/** Those, and the ones that Pilfer keeps more of. */
export const anyLeaf = fc.oneof(
  leaf,
  buffer,
  view,
  string.map((text) => Buffer.from(text)),
  string.map((text) => new URL(`?${text}`, 'https://example.com/')),
);

function define(target, name, value) {
  Object.defineProperty(target, name, { value, enumerable: true, writable: true, configurable: true });
}

const CONTAINERS = [
  { make: () => ({}), add: define },
  { make: () => Object.create(null), add: define },
  { make: () => [], add: (array, _name, value) => array.push(value) },
  { make: () => new Array(2), add: (array, name, value) => name === 'length' || define(array, name, value) },
  { make: () => new Map(), add: (map, name, value) => map.set(name.length % 2 ? name : value, value) },
  { make: () => new Set(), add: (set, _name, value) => set.add(value) },
];

function withoutStack(error) {
  delete error.stack;
  return error;
}

export const ERRORS = [
  () => new Error(),
  () => new RangeError('Out of range', { cause: new TypeError('\ud800') }),
  () => new AggregateError([new SyntaxError('One'), 2], 'Several'),
  () => new DOMException('Too late', 'TimeoutError'),
  () => withoutStack(new URIError('No stack')),
].map((make) => ({ make, add: define }));

/** Any container may hold any object of the graph, which gives cycles and repeated references. */
const edge = fc.tuple(
  key,
  fc.oneof(
    primitive.map((value) => ({ value })),
    fc.record({ link: fc.nat() }),
  ),
);

export function graphOf(anyOfLeaves, moreContainers = []) {
  const node = fc.tuple(fc.constantFrom(...CONTAINERS, ...moreContainers), fc.array(edge));
  return fc.tuple(fc.array(node, { maxLength: 24, size: 'max' }), fc.array(anyOfLeaves)).map(([nodes, leaves]) => {
    const objects = [...nodes.map(([{ make }]) => make()), ...leaves];
    nodes.forEach(([{ add }, edges], index) => {
      for (const [name, { value, link }] of edges) {
        add(objects[index], name, link === undefined ? value : objects[link % objects.length]);
      }
    });
    return objects;
  });
}

/** Enough rows for their keys to be learnt as a shape. */
export const table = fc
  .tuple(fc.array(key, { maxLength: 6 }), fc.array(primitive, { minLength: 20, maxLength: 40 }))
  .map(([keys, cells]) => cells.map((cell) => Object.fromEntries(keys.map((name) => [name, cell]))));
