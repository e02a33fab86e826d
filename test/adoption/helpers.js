import { execFile } from 'node:child_process';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Turns a hang into a failure. Compilers take far longer than the suite's other programs. */
const GIVE_UP_MS = 100_000;

export const inCheckout = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const TSC = inCheckout('node_modules/@typescript/native/bin/tsc');

/** What `app/tour.ts` returns. */
export const TOUR = {
  fib: 55,
  squares: [1, 4, 9],
  greeting: 'hello ada',
  hits: 2,
  blocking: 25,
  thrownAt: 'tasks.ts:21',
};

/** What `app/network.ts` prints. */
export const NETWORK = 'echo\nhttp\n';

/** What the outer `npm run` and test runner tell their children, and a user's shell would not. */
const INHERITED = /^(npm_(package|lifecycle|config_(local_prefix|loglevel|ignore_scripts))|NODE_TEST_|PILFER_)/;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !INHERITED.test(name)));

/** A folder outside the checkout that holds `app/`. Its path has a space, a non-ASCII letter and signs that URLs escape. */
export class Project {
  constructor(t, { type = 'module', name = 'my prøject #1 100%' } = {}) {
    const parent = realpathSync(mkdtempSync(join(tmpdir(), 'pilfer-')));
    t.teardown(() => rmSync(parent, { recursive: true, force: true }));
    this.root = join(parent, name);
    cpSync(inCheckout('test/adoption/app'), this.root, { recursive: true });
    this.write('package.json', JSON.stringify({ type }));
  }

  path(...parts) {
    return join(this.root, ...parts);
  }

  read(path) {
    return readFileSync(this.path(path), 'utf8');
  }

  write(path, text) {
    mkdirSync(dirname(this.path(path)), { recursive: true });
    writeFileSync(this.path(path), text);
  }

  /** Lays Pilfer out as a package manager would. It is copied, since tools treat linked packages as sources. */
  install(folder = '.', otherVersion = undefined) {
    const home = join(folder, 'node_modules/pilfer');
    for (const path of ['package.json', 'dist/package'])
      cpSync(inCheckout(path), this.path(home, path), { recursive: true });
    const core = join(home, 'dist/package/pilfer.js');
    if (otherVersion) this.write(core, this.read(core).replaceAll(/pilfer:[0-9a-f]{16}/g, `pilfer:${otherVersion}`));
    for (const path of ['poller-native', 'dist/runtime', 'dist/scheduler']) this.#link(path, join(home, path));
    // Where the application cannot see them, as under pnpm.
    for (const name of ['piscina', 'node-gyp-build'])
      this.#link(`node_modules/${name}`, join(home, 'node_modules', name));
    return this;
  }

  /** Adds the checkout's own copies of these packages. */
  add(...names) {
    for (const name of names) this.#link(`node_modules/${name}`, `node_modules/${name}`);
    return this;
  }

  /** Resolves to what the command printed, and rejects unless it exits with 0. */
  run(command, args, options = {}) {
    const settings = { cwd: this.root, timeout: GIVE_UP_MS, ...options, env: { ...env, ...options.env } };
    return new Promise((resolve, reject) => {
      execFile(command, args, settings, (error, stdout) => {
        if (error === null) resolve(stdout);
        else reject(new Error(`${error.message}${stdout}`));
      });
    });
  }

  node(...args) {
    return this.run(process.execPath, args);
  }

  async json(...args) {
    return JSON.parse(await this.node(...args));
  }

  #link(source, path) {
    mkdirSync(dirname(this.path(path)), { recursive: true });
    symlinkSync(inCheckout(source), this.path(path), 'junction');
  }
}
