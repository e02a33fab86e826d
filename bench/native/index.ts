import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { WORKERS } from '../settings.js';
import { type Outcome, verify, type Workload } from '../workload.js';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const DEBIAN_CRATES = '/usr/share/cargo/registry';

interface Toolchain {
  command: string;
  buildArguments(): string[];
  program: string;
}

const go: Toolchain = { command: 'go', buildArguments: () => ['build', '-buildvcs=false'], program: 'bench-go' };

const tokio: Toolchain = {
  command: 'cargo',
  buildArguments: () => ['build', '--release', '--quiet', '--target-dir=target', ...debianTokio()],
  program: 'target/release/bench-tokio',
};

/** Debian's `librust-tokio-dev` lets the build work without a network. */
function debianTokio(): string[] {
  if (!existsSync(DEBIAN_CRATES) || !readdirSync(DEBIAN_CRATES).some((crate) => crate.startsWith('tokio-1.')))
    return [];
  return [
    '--offline',
    '--config=source.crates-io.replace-with="debian"',
    `--config=source.debian.directory="${DEBIAN_CRATES}"`,
  ];
}

/**
 * Contenders for a workload that the Tokio and Go programs implement. Given its name, its size and a thread count, each
 * runs it twice and prints the second run's answer and milliseconds, then its peak kilobytes where the system says.
 */
export function onNative(workload: string, size: number, answer: number): Workload['contenders'] {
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
    const output = execFileSync(join(cwd, toolchain.program), [workload, `${size}`, `${WORKERS}`], {
      encoding: 'utf8',
    });
    const [result, time, kilobytes] = output.trim().split(/\s+/).map(Number);
    verify(result === answer);
    return { sample: kilobytes ? { time, memory: (kilobytes * 1024) / 1e6 } : { time } };
  };
  return { tokio: contender('tokio', tokio), go: contender('go', go) };
}
