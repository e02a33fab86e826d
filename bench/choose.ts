export function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

/** Looks up a name given on the command line, or exits with the list of valid ones. */
export function choose<Value>(kind: string, choices: Record<string, Value>, name: string): Value {
  if (!Object.hasOwn(choices, name))
    refuse(`Unknown ${kind} "${name}". Choose from: ${Object.keys(choices).join(', ')}`);
  return choices[name];
}
