export { type ConsumeOptions, type Consumer, consume } from './consume.js';
export type { Tasks } from './names.js';
export { type Remote, type RemoteOptions, remote } from './remote.js';
