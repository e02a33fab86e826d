// Builds the binaries that go into the package, where node-gyp-build looks for them. It needs zig and MinGW-w64.
// Arguments choose among the targets; the default is all.
import { join } from 'node:path';
import { compile, compileForWindows, NATIVE } from './compile.js';

const zig = (target) => ['zig', 'c++', '-target', target];
const linux = (target) => (output) => compile(zig(target), ['posix', 'epoll'], output);
const macOs = (target) => (output) =>
  compile(zig(target), ['posix', 'kqueue'], output, ['-Wl,-undefined,dynamic_lookup']);

/** The versions of glibc and macOS are no later than the oldest that Node runs on. */
const TARGETS = {
  'linux-x64-glibc': linux('x86_64-linux-gnu.2.28'),
  'linux-x64-musl': linux('x86_64-linux-musl'),
  'linux-arm64-glibc': linux('aarch64-linux-gnu.2.28'),
  'linux-arm64-musl': linux('aarch64-linux-musl'),
  'darwin-x64': macOs('x86_64-macos.11.0'),
  'darwin-arm64': macOs('aarch64-macos.11.0'),
  'win32-x64': compileForWindows,
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TARGETS);
const unknown = chosen.find((name) => !Object.hasOwn(TARGETS, name));
if (unknown !== undefined) {
  console.error(`There is no target ${unknown}. Choose among ${Object.keys(TARGETS).join(', ')}.`);
  process.exit(2);
}

for (const name of chosen) {
  const [platform, arch, ...libc] = name.split('-');
  const output = join(NATIVE, 'prebuilds', `${platform}-${arch}`, ['pilfer', 'napi', ...libc, 'node'].join('.'));
  TARGETS[name](output);
  console.log(`Built ${name}`);
}
