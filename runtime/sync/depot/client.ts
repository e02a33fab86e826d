import { MessageChannel, type Transferable } from 'node:worker_threads';
import { Memory } from '../../../scheduler/memory.js';
import { coded } from '../../errors.js';
import { Thread, withoutPreloads } from '../../host/threads.js';
import { joinRoll, roll, THIS_THREAD } from '../../roll.js';
import { weighAll } from '../../transport/ballast.js';
import { ReplyPort } from '../../transport/reply-port.js';
import type { Sealed } from '../letter.js';
import { isHeldHere, type State } from '../state.js';
import {
  CALLER,
  type Census,
  type Connection,
  type Declaration,
  type DepotLine,
  type Reply,
  type ToDepot,
  WORD,
} from './protocol.js';

/** The lines of threads that are long gone wait for the depot too, so this many are reason enough to start it. */
const MAX_WAITING_LINES = 1024;

let client: DepotClient | undefined;

/** A thread that was given no line is the first, and the one that starts the depot when any thread needs it. */
export function depot(): DepotClient {
  if (client === undefined) {
    const [near, far] = newConnection();
    const summons = new SharedArrayBuffer(4);
    client = new DepotClient({ ...near, summons, roll: roll().memory.buffer, declarations: new Map() }, far);
  }
  return client;
}

/** Call on a new thread, before any user code, with what its creator got from `depot().extend()`. */
export function adoptDepotLine(line: DepotLine): void {
  joinRoll(line.roll);
  client = new DepotClient(line, undefined);
}

function newConnection(): [Connection, Connection] {
  const { port1, port2 } = new MessageChannel();
  const replies = new SharedArrayBuffer(8);
  return [
    { port: port1, replies },
    { port: port2, replies },
  ];
}

/** One thread's line to the `Depot`. Messages wait on the port until the depot has started. */
class DepotClient {
  private readonly port: ReplyPort<Reply, Census>;
  private readonly summons: Memory;
  private readonly declarations: Map<string, Declaration>;
  private isAlone: boolean;
  private extensions = 0;

  /** `farEnd` is the first thread's, until it has started the depot. */
  constructor(
    private readonly line: DepotLine,
    private farEnd: Connection | undefined,
  ) {
    const replies = new Memory(line.replies);
    replies.store(CALLER, THIS_THREAD);
    this.port = new ReplyPort(line.port, replies, WORD, ({ rings }) => {
      this.post({ kind: 'holding', rings: rings.filter(isHeldHere) });
    });
    this.summons = new Memory(line.summons);
    this.declarations = new Map(line.declarations);
    this.isAlone = farEnd !== undefined;
    if (!this.isAlone) return;
    this.summons.waitAsync(WORD, 0)?.then(() => this.start());
    // The thread may have died between setting the word and notifying.
    roll().subscribe(() => this.summons.load(WORD) === 0 || this.start());
  }

  /** A line for a thread that this one is about to create. Its `port` must be transferred. */
  extend(): DepotLine {
    const [near, connection] = newConnection();
    this.isAlone = false;
    if (++this.extensions === MAX_WAITING_LINES) this.summon();
    this.line.port.postMessage({ kind: 'connect', connection } satisfies ToDepot, [connection.port]);
    return { ...this.line, ...near, declarations: this.declarations };
  }

  deposit(state: State, index: number, sealed: Sealed): void {
    const message = { kind: 'deposit', ring: state.register(), index, buffer: state.memory.buffer, sealed } as const;
    this.post(message, [sealed.body, ...sealed.transfers]);
  }

  fetch(kind: 'collect' | 'read', state: State, index: number): Sealed {
    const sealed = this.ask({ kind, ring: state.register(), index }) as Sealed | undefined;
    if (sealed === undefined) throw coded(Error, 'ERR_VALUE_LOST', 'A value was lost on its way through a channel');
    weighAll(sealed);
    return sealed;
  }

  discard(state: State, index: number): void {
    this.post({ kind: 'discard', ring: state.register(), index });
  }

  /** If it returns nothing, this thread must `declare`, and others that claim the name wait until it has. */
  claim(name: string): Declaration | undefined {
    const known = this.declarations.get(name);
    return known !== undefined || this.isAlone ? known : (this.ask({ kind: 'claim', name }) as Declaration | undefined);
  }

  declare(name: string, declaration: Declaration | undefined): void {
    if (declaration !== undefined) this.declarations.set(name, declaration);
    if (!this.isAlone) this.post({ kind: 'declare', name, declaration });
  }

  /** Sees to it that the depot starts. */
  summon(): void {
    this.start();
    if (this.summons.exchange(WORD, 1) === 0) this.summons.notify(WORD);
  }

  private ask(message: ToDepot): Reply {
    this.post(message);
    return this.port.awaitReply();
  }

  private post(message: ToDepot, transfers: Transferable[] = []): void {
    this.summon();
    this.line.port.postMessage(message, transfers);
  }

  private start(): void {
    const connection = this.farEnd;
    if (connection === undefined) return;
    this.farEnd = undefined;
    const thread = new Thread(
      { role: 'depot', ...connection, roll: this.line.roll },
      { ...withoutPreloads(process.env), transferList: [connection.port] },
    );
    thread.exited.then((cause) => console.error("Pilfer's depot thread died:", cause));
  }
}
