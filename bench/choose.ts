import { type ParseArgsConfig, parseArgs } from 'node:util';

export function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

/** Runs a step that depends on what the user gave, and exits with the reason if it fails. */
export function orRefuse<Value>(step: () => Value): Value {
  try {
    return step();
  } catch (error) {
    return refuse((error as Error).message);
  }
}

/** Looks up a name given on the command line, or exits with the list of valid ones. */
export function choose<Value>(kind: string, choices: Record<string, Value>, name: string): Value {
  if (!Object.hasOwn(choices, name))
    refuse(`Unknown ${kind} "${name}". Choose from: ${Object.keys(choices).join(', ')}`);
  return choices[name];
}

export function positiveInteger(flag: string, text: string): number {
  if (!/^[1-9]\d*$/.test(text)) refuse(`${flag} must be a positive integer, not "${text}"`);
  return Number(text);
}

export const listOf = (text: string) => [...new Set(text.split(',').map((item) => item.trim()))];

export function parseCommand<Config extends ParseArgsConfig>(
  usage: string,
  config: Config,
): ReturnType<typeof parseArgs<Config>> {
  if (process.argv.includes('--help') || process.argv.includes('-h')) {
    console.log(usage);
    process.exit(0);
  }
  try {
    return parseArgs(config);
  } catch (error) {
    return refuse(`${(error as Error).message}\n\n${usage}`);
  }
}
