// Tells the test that a worker is importing it, and goes on when the test answers.
import { BroadcastChannel, threadId } from 'node:worker_threads';

const channel = new BroadcastChannel('importing');
channel.postMessage(threadId);
await new Promise((resolve) => Object.assign(channel, { onmessage: resolve }));
channel.close();

export default () => 'loaded';
