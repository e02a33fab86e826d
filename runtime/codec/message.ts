import { allocateBytes, Block, type Cargo, Tag } from './format.js';
import { commit, type Handle, type Releases } from './handles.js';
import { Writer } from './writer.js';

/** An encoded value: its words, and the cargo that they refer to. */
export class Message extends Writer implements Cargo {
  shared: SharedArrayBuffer[] = [];
  attachments: unknown[] = [];
  /** The attachments that move. */
  transfers: object[] = [];
  /** The handles that move. */
  movers: Handle[] = [];
  hasCargo = false;
  /** Set by a sender for whom a port is no worse than shared memory, so that large bytes can be copied just once. */
  mayAttachBytes = false;
  /** Set by a sender that can deliver only the words. What would move is copied, and other cargo is refused. */
  leavesProcess = false;

  /** Whether its words are all there is to it: it has no cargo, and no handle in it moves. */
  get isSelfContained(): boolean {
    return !this.hasCargo && this.movers.length === 0;
  }

  share(buffer: SharedArrayBuffer): void {
    this.hasCargo = true;
    this.head(Tag.SharedBuffer, this.shared.push(buffer) - 1);
  }

  attach(item: object, moves: boolean): void {
    this.hasCargo = true;
    if (moves) this.transfers.push(item);
    this.head(Tag.Attachment, this.attachments.push(item) - 1);
  }

  carry(handle: Handle): void {
    if (handle[commit] !== undefined) this.movers.push(handle);
  }

  /** Call once the message is certain to be sent. Returns what to call once it has been received or dropped. */
  commit(releases?: Releases): (() => void)[] {
    return this.movers.flatMap((handle) => handle[commit]?.(releases) ?? []);
  }

  /** The words in a buffer of their own, after `reserved` others. */
  toBuffer(reserved: number): ArrayBuffer {
    const { buffer } = allocateBytes((reserved + this.length) * 4);
    this.copyTo(new Block(buffer), reserved);
    return buffer;
  }

  override reset(): void {
    super.reset();
    this.mayAttachBytes = false;
    this.leavesProcess = false;
    if (this.movers.length > 0) this.movers = [];
    if (!this.hasCargo) return;
    this.shared = [];
    this.attachments = [];
    this.transfers = [];
    this.hasCargo = false;
  }
}
