/** Loads the built code, and the scenarios that drive it, against a simulated Node. */

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { compileFunction } from 'node:vm';
import { simulate } from './memory.js';
import { builtIns, globals } from './node.js';
import * as thread from './thread.js';

// Modules that are evaluated afresh give each call site thousands of closures. Inlining them has kept Node 20's
// optimising compiler on one function for 30 s, during which the next garbage collection waits for it.
setFlagsFromString('--no-turbo-inlining');

const requireReal = createRequire(import.meta.url);
const ts = requireReal('typescript');
const ROOT = new URL('../../../', import.meta.url);
const SEAM = 'dist/scheduler/memory.js';

/** The last edition without `async` functions, which would use the real thread's microtask queue. */
const compilerOptions = { target: 'es2016', module: 'commonjs', useDefineForClassFields: false };
const transpiled = new Map();

function transpile(source) {
  if (!transpiled.has(source)) transpiled.set(source, ts.transpile(source, compilerOptions));
  return transpiled.get(source);
}

/** An edit that no longer applies is an error, or a planted bug could silently be none. */
function edited(path, source, { from, to, file }) {
  if (file !== undefined && file !== path) return source;
  const result = source.replace(from, to);
  if (file !== undefined && result === source) throw new Error(`${path} no longer contains ${from}`);
  return result;
}

/** An import that is loaded when it is first used, so what the scenarios never reach needs no stand-in. */
function lazily(load) {
  const get = (_, name, module) => Object.setPrototypeOf(module, load())[name];
  return Object.create(new Proxy({}, { get }));
}

export class Realm {
  #edits;
  #standIns;
  #factories = new Map();
  #modules = new Map();

  /** Paths are from the project's root. An edit without a `file` applies wherever it can. */
  constructor(edits, standIns) {
    this.#edits = edits;
    this.#standIns = new Map(Object.entries({ ...builtIns, ...standIns, 'test/explore/engine/thread.js': thread }));
    const seam = this.load(SEAM);
    seam.Memory = simulate(seam.Memory);
  }

  /**
   * Modules are shared by all threads and runs, which suits those without state. Any that match `afresh` are evaluated
   * anew, once for this call.
   */
  load(path, afresh = undefined, fresh = new Map()) {
    if (this.#standIns.has(path)) return this.#standIns.get(path);
    if (path.startsWith('node:')) return requireReal(path);
    const isFresh = afresh?.test(path) === true;
    const modules = isFresh ? fresh : this.#modules;
    if (!modules.has(path)) {
      const { evaluate, resolve } = this.#factory(path);
      modules.set(path, {});
      evaluate(modules.get(path), (name) => this.#import(resolve(name), isFresh ? afresh : undefined, fresh));
    }
    return modules.get(path);
  }

  #import(path, afresh, fresh) {
    const loaded = this.#standIns.get(path) ?? (afresh?.test(path) ? fresh : this.#modules).get(path);
    return loaded ?? lazily(() => this.load(path, afresh, fresh));
  }

  #factory(path) {
    if (!this.#factories.has(path)) {
      const filename = fileURLToPath(new URL(path, ROOT));
      const source = this.#edits.reduce((text, edit) => edited(path, text, edit), readFileSync(filename, 'utf8'));
      const body = compileFunction(transpile(source), [...Object.keys(globals), 'exports', 'require'], { filename });
      const paths = {};
      this.#factories.set(path, {
        evaluate: body.bind(undefined, ...Object.values(globals)),
        resolve: (name) => (paths[name] ??= name.startsWith('.') ? posix.join(path, '..', name) : name),
      });
    }
    return this.#factories.get(path);
  }
}
