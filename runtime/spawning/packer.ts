import type { TaskId } from '../../scheduler/task-table.js';
import type { Source } from '../cancel/source.js';
import type { Message } from '../codec/message.js';
import { cloneError } from '../codec/refusal.js';
import { NO_SETTINGS, type Settings } from '../tasks/settings.js';
import type { TaskHandle } from '../tasks/task-handle.js';
import type { Wrapper } from '../tasks/wrapper.js';
import { Body, ContextFlag, contextFor } from '../transport/body.js';
import { ANY_WORKER } from '../transport/courier.js';
import { NO_KEYS, needsParcel } from '../transport/payloads.js';
import { Errand, homeOf } from './errand.js';
import type { Spawner } from './spawner.js';

/** Thrown for a spawn that is cancelled before it is made. */
export class Cancelled {
  constructor(readonly reason: unknown) {}
}

export function sourcesFor(settings: Settings, ambient: Source | undefined): readonly Source[] {
  if (ambient === undefined || settings.isShielded) return settings.sources;
  return settings.sources.length === 0 ? [ambient] : [ambient, ...settings.sources];
}

/** A scope shields its tasks only because it answers to their spawner's cancellation itself. */
function outlivesSpawner({ isShielded, supervisor, sources }: Settings): boolean {
  return isShielded && supervisor === undefined && !sources.some(({ isScope }) => isScope);
}

/** Fills the record of any task but the simplest. */
export class Packer {
  constructor(private readonly spawner: Spawner) {}

  /** Returns an errand if the task needs one. If it throws, nothing has moved and nothing is held. */
  pack(id: TaskId, task: TaskHandle, args: unknown[], ambient?: Source, locals?: Wrapper): Errand | undefined {
    const { settings } = task;
    const sources = sourcesFor(settings, ambient);
    for (let index = 0; index < sources.length; index++) {
      if (sources[index].cancelled) throw new Cancelled(sources[index].reason);
    }
    const wrappers = locals === undefined ? settings.wrappers : [locals, ...settings.wrappers];
    let context = wrappers.length > 0 ? ContextFlag.Wrapped : 0;
    let errand: Errand | undefined;
    if (settings !== NO_SETTINGS || sources.length > 0) {
      errand = new Errand(this.spawner, id, settings);
      if (outlivesSpawner(settings)) context |= ContextFlag.Shielded;
      if (settings.strand !== undefined) context |= ContextFlag.Stranded;
      this.spawner.member.table.setHome(id, homeOf(settings, this.spawner.member.layout.regulars));
      if (sources.length > 0 || settings.timeout !== undefined) {
        const token = this.spawner.tokens.under(sources, settings.timeout, task.definition);
        errand.runUnder(token);
        context |= contextFor(token.cell.address) | (settings.timeout === undefined ? 0 : ContextFlag.Timed);
      }
    }
    this.spawner.member.memory.set(id + Body.Context, context);

    let values = task.leading.length === 0 ? args : [...task.leading, ...args];
    if (wrappers.length > 0) values = [...values, wrappers];
    if (task.bindings.length === 0 && this.spawner.payloads.writeIntegers(id, values)) return errand;
    return this.encode(id, task, values, errand);
  }

  private encode(id: TaskId, task: TaskHandle, values: unknown[], known: Errand | undefined): Errand | undefined {
    const encoder = this.spawner.payloads.encoderFor(ANY_WORKER);
    let errand = known;
    this.spawner.payloads.unmark(id);
    try {
      encoder.list(values);
      const { message } = encoder;
      if (task.bindings.length === 0 && message.isSelfContained && !needsParcel(message)) {
        this.spawner.payloads.write(id, message, ANY_WORKER, NO_KEYS);
      } else {
        errand ??= new Errand(this.spawner, id, task.settings);
        this.ship(errand, task, message);
      }
      return errand;
    } catch (error) {
      errand?.end();
      throw cloneError(error, 'args', task.definition.label);
    } finally {
      encoder.release();
    }
  }

  private ship(errand: Errand, task: TaskHandle, message: Message): void {
    const { payloads } = this.spawner;
    const keys: number[] = [];
    errand.onEnd(() => {
      for (const key of keys) payloads.loans.repay(key);
    });
    for (const binding of task.bindings) keys.push(binding.lend(payloads.loans));
    for (const buffer of message.shared) keys.push(payloads.loans.lend(buffer));

    const mayChoose = task.settings === NO_SETTINGS && needsParcel(message);
    const to = mayChoose ? this.spawner.receiverOfParcel(task.definition) : ANY_WORKER;
    payloads.write(errand.id, message, to, keys.length === 0 ? NO_KEYS : keys);
    if (to !== ANY_WORKER) this.spawner.member.table.setHome(errand.id, to);
    errand.carry(message);
  }
}
