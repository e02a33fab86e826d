import { NULL } from '../../scheduler/memory.js';
import { Phase } from '../../scheduler/task-table.js';
import { Counter } from '../metrics.js';
import { report } from '../net/failures.js';
import { NO_SETTINGS } from '../tasks/settings.js';
import { Body, ContextFlag, cellIn, Outcome } from '../transport/body.js';
import { dropResult } from '../transport/outcome.js';
import { Errand } from './errand.js';
import type { Observer, Spawner } from './spawner.js';

/** Has a replacement worker take over what its predecessor had spawned, so that those records and cells come back. */
export function adoptOrphans(spawner: Spawner): void {
  const { member, payloads, tokens, counters } = spawner;
  spawner.catalog.inherit();
  // It may have died with a record filled but not yet queued.
  const records = member.pool.adopt((unqueued) => payloads.discard(unqueued));
  const orphans = records.filter((id) => member.table.phase(id) !== Phase.Notice);
  let left = orphans.length + 1;
  const onEnd = () => --left === 0 && spawner.courier.broker.endInheritedLoans();
  let shielded = 0;
  for (const id of orphans) {
    const errand = new Errand(spawner, id, NO_SETTINGS);
    const flags = member.memory.load(id + Body.Context);
    const cell = cellIn(flags);
    if (cell !== NULL) errand.runUnder(tokens.at(cell));
    errand.onEnd(onEnd);
    if (flags & ContextFlag.Shielded) shielded++;
    spawner.inherit(errand, flags & ContextFlag.Shielded ? failureReporter(spawner, errand) : undefined);
  }
  onEnd();
  tokens.adopt();
  const settled = counters.get(Counter.Completed) + counters.get(Counter.Failed);
  counters.set(Counter.Cancelled, counters.get(Counter.Spawned) - settled - shielded);
}

/** A shielded task runs on, and whoever would have heard of its failure is gone. */
function failureReporter({ payloads, member }: Spawner, { id, token }: Errand): Observer {
  return (outcome) => {
    if (!(outcome instanceof Promise)) return dropResult(outcome);
    const origin = payloads.markOn(id);
    const isCrash = member.memory.get(id + Body.Outcome) === Outcome.Crashed;
    outcome.catch((error) => {
      if (origin !== undefined) report(origin, error);
      else if (!isCrash && !token?.hasFired)
        console.error('A task failed after the worker that spawned it had died:', error);
    });
  };
}
