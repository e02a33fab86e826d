/** Notes on a failure where it arose. It stays the same object, so its class and fields are as `spawn` gives them. */
export function blame(error: unknown, key: 'itemIndex' | 'itemRange', where: unknown): unknown {
  if (typeof error === 'object' && error !== null) Reflect.set(error, key, where);
  return error;
}
