import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { policyOf } from './contenders.js';
import type { Step } from './options.js';
import { environmentFor } from './settings.js';
import type { Outcome, Sample } from './workload.js';

const SAMPLE_SCRIPT = fileURLToPath(new URL('sample.js', import.meta.url));
// Long enough for a first sample to compile Tokio.
const SAMPLE_TIMEOUT_MS = 180_000;

/** Samples each contender once a round. One that is skipped or fails is dropped, and `absent` says why. */
export function runRounds(step: Step, rounds: number, place: string) {
  const samples = new Map(step.contenders.map((contender): [string, Sample[]] => [contender, []]));
  const absent: Record<string, string> = {};
  for (let round = 1; round <= rounds; round++) {
    // Every other round runs backwards, so that drift in the machine's speed favours nobody.
    const order = round % 2 ? [...samples] : [...samples].reverse();
    for (const [contender, taken] of order) {
      showProgress(`[${place}] ${step.name}: round ${round} of ${rounds}, ${contender}`);
      const outcome = takeSample(step, contender);
      if ('sample' in outcome) {
        taken.push(outcome.sample);
      } else {
        absent[contender] = outcome.skipped;
        samples.delete(contender);
      }
    }
  }
  if (process.stderr.isTTY) showProgress('');
  return { samples, absent };
}

function takeSample({ name, workers }: Step, contender: string): Outcome {
  const policy = policyOf(contender);
  const args = [SAMPLE_SCRIPT, name, policy === undefined ? contender : 'pilfer'];
  const { status, signal, error, stdout } = spawnSync(process.execPath, args, {
    env: environmentFor(workers, policy),
    stdio: ['ignore', 'pipe', 'inherit'],
    encoding: 'utf8',
    timeout: SAMPLE_TIMEOUT_MS,
  });
  if (status === 0) return JSON.parse(stdout);
  process.exitCode = 1;
  return { skipped: `its sample failed (${error?.message ?? signal ?? `exit code ${status}`})` };
}

function showProgress(text: string): void {
  process.stderr.write(process.stderr.isTTY ? `\r\x1b[K${text}` : `${text}\n`);
}
