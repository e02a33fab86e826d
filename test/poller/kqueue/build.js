// Builds the addon as it is on macOS, with the stand-in for a kernel, at the path given.
import { fileURLToPath } from 'node:url';
import { compile } from '../../../scripts/compile.js';

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const standIn = ['-I', here('.'), '-include', here('macos-sockets.h'), here('stand-in.cc'), '-Wl,--wrap=close'];
compile(['g++'], ['posix', 'kqueue'], process.argv[2], standIn);
