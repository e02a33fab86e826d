import { connect, listen } from 'pilfer/net';

/** Two ends of a loopback connection, which last as long as the test. */
export async function connectedPair(t) {
  const listener = await listen({ port: 0 });
  const pair = await Promise.all([connect(listener.address), listener.accept()]);
  listener.close();
  for (const socket of pair) t.teardown(() => socket.close());
  return pair;
}
