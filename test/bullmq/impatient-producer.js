// Gives up on a job at the first trouble with Redis, or at the end of its input.
import { once } from 'node:events';
import { remote } from 'pilfer/bullmq';
import { echo } from './tasks.js';

const [queueName, connection] = JSON.parse(process.argv[2]);
const producer = remote(queueName, { echo }, { connection, onError: () => process.stdin.destroy() });
producer.spawn(echo, 1).catch(({ code }) => console.log(code));
await once(process.stdin.resume(), 'close');
await producer.close({ timeout: 0 });
console.log('closed');
