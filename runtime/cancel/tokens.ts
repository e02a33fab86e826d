import type { Member } from '../../scheduler/member.js';
import { type Address, NULL } from '../../scheduler/memory.js';
import { Phase } from '../../scheduler/task-table.js';
import { QueueFullError, TimeoutError } from '../errors.js';
import { Cell, TIMED_OUT } from './cell.js';
import { Directory } from './directory.js';
import { Lifeline } from './lifeline.js';
import type { Reasons } from './reasons.js';
import { shallowly } from './shallow.js';
import type { Source } from './source.js';
import { Token } from './token.js';

/**
 * The cancellation cells that one thread owns or runs tasks under.
 *
 * A cell lives until every task under it has really stopped, on whichever thread, and only its owner frees it. Threads
 * send each other its address to say that it has been cancelled, or that a hold on it has gone.
 */
export class Tokens {
  /** Cells, which take up task records without being tasks. */
  owned = 0;
  private readonly byAddress = new Directory();
  /** The token last made for each source, which the next spawn under the same sources shares. */
  private readonly bySource = new Map<Source, Token>();

  constructor(
    private readonly member: Member,
    private readonly reasons: Reasons,
    private readonly onFreed: () => void,
  ) {}

  /** A token that any of `sources` cancels. The caller must retain it. */
  under(sources: readonly Source[], timeout: number | undefined, task: { readonly label: string }): Token {
    const last = sources[sources.length - 1];
    if (timeout !== undefined) return this.create(sources, timeout, task);
    if (sources.length === 1 && last instanceof Token) return last;
    const known = this.bySource.get(last);
    if (known !== undefined && sameItems(known.sources, sources)) return known;
    const token = this.create(sources, undefined, undefined);
    this.bySource.set(last, token);
    return token;
  }

  /** These two bracket a task's run on this thread. */
  enter(address: Address): Token {
    const token = this.at(address);
    token.running++;
    return token;
  }

  leave(token: Token): void {
    token.running--;
    this.tidy(token);
  }

  at(address: Address): Token {
    return this.byAddress.get(address) ?? this.visit(address);
  }

  onNotice(address: Address): void {
    const token = this.byAddress.get(address);
    // Asking is what makes a token fire.
    void token?.cancelled;
    if (token !== undefined) this.tidy(token);
  }

  hold(token: Token): void {
    if (!token.isOwner) token.cell.hold(this.member.thread);
  }

  unhold(token: Token): void {
    if (!token.isOwner && token.isLive) this.giveUp(token.cell);
    this.tidy(token);
  }

  publish(cell: Cell, reason: unknown): void {
    // A cell under a cancelled one gets its own reason too, so that its own watchers are told.
    if (cell.reason !== 0) return;
    const word = this.reasons.write(reason);
    if (!this.announce(cell, word)) this.reasons.free(word);
  }

  /** Why the cell at `address`, which is `token`'s or above it, is cancelled. */
  reasonIn(address: Address, token: Token): unknown {
    const cell = new Cell(this.member.memory, address);
    const holder = this.byAddress.get(address);
    if (holder !== undefined && holder !== token && holder.cancelled) return holder.reason;
    if (cell.reason === 0) this.announce(cell, TIMED_OUT);
    if (cell.reason !== TIMED_OUT) return this.reasons.read(cell.reason);
    return new TimeoutError(
      holder?.timed === undefined ? 'The task timed out' : `Task ${holder.timed.label} timed out`,
    );
  }

  /** Takes over a dead predecessor's cells. Call once its orphans have retained theirs. */
  adopt(): void {
    const { table, thread, memory } = this.member;
    const cells = [...table.all()].filter((record) => table.phase(record) === Phase.Notice);
    const own = cells.filter((address) => table.spawner(address) === thread).map((address) => this.at(address));
    for (const token of own) {
      if (token.cell.parent !== NULL) this.attach(token, [this.at(token.cell.parent)]);
    }
    for (const address of cells) {
      const cell = new Cell(memory, address);
      const isStale =
        this.byAddress.get(address) === undefined && table.phase(address) === Phase.Notice && cell.isHeldBy(thread);
      if (isStale) this.giveUp(cell);
    }
    for (const token of own) this.tidy(token);
  }

  /** For when the runtime has stopped. The workers may still be reading the cells, which are left as they are. */
  abandon(): void {
    const tokens = this.byAddress.all();
    for (const token of tokens) token.end();
    for (const token of tokens) this.detach(token);
  }

  private create(sources: readonly Source[], timeout: number | undefined, timed: Token['timed']): Token {
    const { pool, table } = this.member;
    const address = pool.allocate();
    if (address === NULL) throw new QueueFullError('The runtime has no room for another cancellable task');
    const parent = sources.map((source) => source.shared).find((shared) => shared instanceof Token);
    const token = this.visit(address);
    token.cell.clear();
    table.keepBack(address, Phase.Notice);
    const isRelay = timeout === undefined && sources.length === 1 && sources[0] instanceof Lifeline;
    if (isRelay) token.cell.configureRelay(parent?.cell);
    else token.cell.configure(parent?.cell.address ?? NULL, timeout);
    token.timed = timed;
    this.attach(token, sources);
    return token;
  }

  private visit(address: Address): Token {
    const { memory, table, thread } = this.member;
    const token = new Token(this, new Cell(memory, address));
    token.isOwner = table.spawner(address) === thread;
    if (token.isOwner) this.owned++;
    else token.cell.watch(thread);
    this.byAddress.add(token);
    return token;
  }

  private attach(token: Token, sources: readonly Source[]): void {
    token.sources = sources;
    for (const source of sources) {
      source.retain();
      source.subscribe(token);
    }
  }

  private detach(token: Token): void {
    const last = token.sources[token.sources.length - 1];
    if (this.bySource.get(last) === token) this.bySource.delete(last);
    for (const source of token.sources) {
      source.unsubscribe(token);
      source.release();
    }
  }

  private announce(cell: Cell, reason: number): boolean {
    if (!cell.cancel(reason)) return false;
    const { member } = this;
    const owner = member.table.spawner(cell.address);
    for (let thread = 0; thread < member.layout.threads; thread++) {
      if (thread !== member.thread && (thread === owner || cell.isWatchedBy(thread))) member.tell(thread, cell.address);
    }
    return true;
  }

  private giveUp(cell: Cell): void {
    cell.unhold(this.member.thread);
    this.member.remindSpawner(cell.address);
  }

  private tidy(token: Token): void {
    if (!token.isLive || token.holds > 0 || token.running > 0) return;
    const { cell } = token;
    if (token.isOwner && cell.isHeld(this.member.layout.workers)) return;
    token.end();
    this.byAddress.delete(token);
    if (!token.isOwner) return;
    const { reason } = cell;
    cell.clear();
    this.reasons.free(reason);
    this.member.pool.release(cell.address);
    this.owned--;
    shallowly(() => this.detach(token));
    this.onFreed();
  }
}

function sameItems<T>(a: readonly T[], b: readonly T[]): boolean {
  if (a.length !== b.length) return false;
  for (let index = 0; index < a.length; index++) if (a[index] !== b[index]) return false;
  return true;
}
