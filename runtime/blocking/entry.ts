/** Piscina finds its handler among a file's exports, so this is built as a file of its own. */

export { runRequest } from './runner.js';
