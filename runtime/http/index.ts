export type { App } from './app.js';
export { type HttpOptions, Server, serve } from './serve.js';
