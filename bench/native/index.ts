import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { WORKERS } from '../settings.js';
import { medianMs, type Problem, TIMED_MS, WARM_UP_RUNS } from '../trials.js';
import type { Outcome, Workload } from '../workload.js';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const DEBIAN_CRATES = '/usr/share/cargo/registry';
const CRATES = ['tokio-1.', 'sha1-0.10.'];
/** They have nothing to compile, only threads to start and heaps to grow. */
const WARM_UP_MS = 200;

interface Toolchain {
  command: string;
  buildArguments(): string[];
  program: string;
}

const go: Toolchain = { command: 'go', buildArguments: () => ['build', '-buildvcs=false'], program: 'bench-go' };

const tokio: Toolchain = {
  command: 'cargo',
  buildArguments: () => ['build', '--release', '--quiet', '--target-dir=target', ...debianCrates()],
  program: 'target/release/bench-tokio',
};

/** Debian's `librust-tokio-dev` and `librust-sha1-dev` let the build work without a network. */
function debianCrates(): string[] {
  const installed = existsSync(DEBIAN_CRATES) ? readdirSync(DEBIAN_CRATES) : [];
  if (!CRATES.every((crate) => installed.some((folder) => folder.startsWith(crate)))) return [];
  return [
    '--offline',
    '--config=source.crates-io.replace-with="debian"',
    `--config=source.debian.directory="${DEBIAN_CRATES}"`,
  ];
}

/**
 * Contenders for a problem that the Tokio and Go programs implement. Each prints the answer and milliseconds of every
 * timed trial, a line each, and then a line with its peak kilobytes, which is empty where the system does not say.
 */
export function onNative(problem: Problem): Workload['contenders'] {
  const { name, size, warmUpSize = size } = problem;
  const contender = (folder: string, toolchain: Toolchain) => async (): Promise<Outcome> => {
    // Built in a copy, since Cargo writes its lock file beside the manifest.
    const cwd = join(ROOT, 'build/bench', folder);
    cpSync(join(ROOT, 'bench/native', folder), cwd, { recursive: true, preserveTimestamps: true });
    try {
      execFileSync(toolchain.command, toolchain.buildArguments(), { cwd });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return { skipped: `${toolchain.command} is not on PATH` };
      throw error;
    }
    const args = [name, WORKERS, warmUpSize, WARM_UP_RUNS, WARM_UP_MS, size, TIMED_MS].map(String);
    const lines = execFileSync(join(cwd, toolchain.program), args, { encoding: 'utf8' }).split('\n').slice(0, -1);
    const kilobytes = Number(lines.pop());
    const trials = lines.map((line) => line.split(' ').map(Number)).map(([answer, ms]) => ({ answer, ms }));
    const time = medianMs(problem, trials);
    return { sample: kilobytes ? { time, memory: (kilobytes * 1024) / 1e6 } : { time } };
  };
  return { tokio: contender('tokio', tokio), go: contender('go', go) };
}
