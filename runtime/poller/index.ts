export { type BackendName, backends } from './backends.js';
export { Poller, type PollerOptions, type PollOptions, waitFor } from './poller.js';
export type { Interest, PollEvent, Readiness, Source } from './source.js';
