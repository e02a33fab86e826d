import { Worker } from 'node:worker_threads';

/** These describe the main script. Piscina starts its threads from a file, which `--input-type` would kill. */
const ABOUT_MAIN_SCRIPT = /^(--input-type|--eval|--print|-e|-p|-pe)(=|$)/;

/**
 * The flags that a thread would inherit. The service thread has none to hand down, and Node refuses a list that names a
 * flag of V8 or of the whole process, although those apply to every thread anyway.
 */
export function threadFlags(execArgv: readonly string[]): string[] {
  const flags: string[][] = [];
  for (const word of execArgv) {
    if (word.startsWith('-')) flags.push([word]);
    else flags.at(-1)?.push(word);
  }
  return flags.filter((flag) => !ABOUT_MAIN_SCRIPT.test(flag[0]) && isAccepted(flag)).flat();
}

/** Only Node's refusal tells which they are. A flag that it is sure to refuse gets one without starting a thread. */
function isAccepted(flag: string[]): boolean {
  try {
    new Worker('', { eval: true, execArgv: ['--no-such-flag', ...flag] });
    return true;
  } catch (error) {
    return (error as Error).message.endsWith(': --no-such-flag');
  }
}
