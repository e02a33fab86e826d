export { spawnBlocking } from './spawn-blocking.js';
