import { NULL } from '../../scheduler/memory.js';
import { Phase } from '../../scheduler/task-table.js';
import { NO_SETTINGS } from '../tasks/settings.js';
import { Body, ContextFlag } from '../transport/body.js';
import { Errand } from './errand.js';
import type { Spawner } from './spawner.js';

/** Has a replacement worker take over what its predecessor had spawned, so that those records and cells come back. */
export function adoptOrphans(spawner: Spawner): void {
  const { member, payloads, tokens } = spawner;
  // It may have died with a record filled but not yet queued.
  for (const id of member.pool.adopt((unqueued) => payloads.discard(unqueued))) {
    if (member.table.phase(id) === Phase.Notice) continue;
    const errand = new Errand(spawner, id, NO_SETTINGS);
    const cell = member.memory.get(id + Body.Context) & ~ContextFlag.All;
    if (cell !== NULL) errand.runUnder(tokens.at(cell));
    spawner.inherit(errand);
  }
  tokens.adopt();
}
