const ERROR_FIELDS = ['name', 'message', 'stack', 'code', 'cause', 'errors'];

const hex = (buffer, offset, length) => Buffer.from(buffer, offset, length).toString('hex');

/**
 * All of a value that must survive being sent. It spells out what `deepEqual` overlooks: the order of keys and entries,
 * and which references are the same. `standIn` may return what to take a value for instead.
 */
export function outline(root, standIn = () => undefined) {
  const numbers = new Map();
  const fields = (object, keys) => keys.map((key) => [key, visit(object[key])]);

  function visit(value) {
    const substitute = standIn(value);
    if (substitute !== undefined) return substitute;
    if (typeof value !== 'object' || value === null) return value;
    if (numbers.has(value)) return { sameAs: numbers.get(value) };
    numbers.set(value, numbers.size);
    return [Object.getPrototypeOf(value) ?? Object.prototype, contentOf(value)];
  }

  function contentOf(value) {
    if (ArrayBuffer.isView(value)) {
      const { buffer, byteOffset, byteLength } = value;
      return buffer instanceof ArrayBuffer
        ? hex(buffer, byteOffset, byteLength)
        : [visit(buffer), byteOffset, byteLength];
    }
    if (value instanceof ArrayBuffer || value instanceof SharedArrayBuffer) return [hex(value), value.maxByteLength];
    if (value instanceof RegExp || value instanceof URL) return String(value);
    if (value instanceof Map || value instanceof Set) return [...value].map(visit);
    if (value instanceof Error) return fields(value, [...ERROR_FIELDS, ...Object.keys(value).sort()]);
    const boxed = Object.getPrototypeOf(value)?.valueOf.call(value) ?? value;
    return boxed === value ? fields(value, Reflect.ownKeys(value)) : boxed;
  }

  return visit(root);
}
