import type { Buffer } from 'node:buffer';
import { Duplex } from 'node:stream';
import { clearTimeout, setImmediate, setTimeout } from 'node:timers';
import { SHIELDED } from '../cancel/wait.js';
import type { Address } from '../net/address.js';
import { DONE, type Operation } from '../net/operation.js';
import type { Socket } from '../net/socket.js';
import { Write } from '../net/write.js';
import { Flag } from '../poller/addon.js';
import { closedError } from '../poller/system-error.js';
import { MAX_TIMER_MS } from '../timeout.js';
import { gather, keep, type Piece, runLength } from './gather.js';

type Callback = (error?: Error | null) => void;

const OPTIONS = { allowHalfOpen: true, decodeStrings: false };
/** TLS answers the end of a handshake as soon as it has read it, so what came behind it must wait for `tlsIsReady`. */
const HANDSHAKE_PIECE_BYTES = 256;

/**
 * TLS hears that a write is done only in an immediate, which it asks for on the next tick. Until then it holds back the
 * next write, and loses that one if the socket is destroyed straight after it, as it is after the reply to a parse error.
 */
function tlsIsReady(): Promise<void> {
  return new Promise((resolve) => process.nextTick(setImmediate, resolve));
}

export function familyOf(address: Address | undefined): string | undefined {
  return address?.host && (address.host.includes(':') ? 'IPv6' : 'IPv4');
}

/**
 * What `node:http` and its users expect of a `net.Socket`, over a socket that may be taken away and brought back.
 *
 * Most requests are answered before anything has to wait. So until `settle` is called it neither registers with a
 * poller nor starts a timer, and the bytes that it reads are never held in a promise.
 */
export class SocketStream extends Duplex {
  bytesRead = 0;
  bytesWritten = 0;
  /** Milliseconds of silence after which it emits `timeout`, or zero. */
  timeout = 0;
  /** Cleared by `Site`. */
  isShakingHands: boolean;
  protected socket: Socket | undefined;
  private readonly remote: Address | undefined;
  private readonly local: Address | undefined;
  private isSettled = false;
  private isWaiting = false;
  private wantsData = true;
  private timer: NodeJS.Timeout | undefined = undefined;
  private writing: Write | undefined = undefined;
  private sentAtTimeout = 0;

  constructor(
    socket: Socket,
    private readonly carriesTls: boolean,
  ) {
    super(OPTIONS);
    this.socket = socket;
    this.isShakingHands = carriesTls;
    // Now, since a handler may ask after it has replied, when the socket is elsewhere.
    this.remote = socket.remoteAddress;
    this.local = socket.localAddress;
  }

  get remoteAddress(): string | undefined {
    return this.remote?.host;
  }

  get remotePort(): number | undefined {
    return this.remote?.port;
  }

  get remoteFamily(): string | undefined {
    return familyOf(this.remote);
  }

  get localAddress(): string | undefined {
    return this.address().address;
  }

  get localPort(): number | undefined {
    return this.address().port;
  }

  get localFamily(): string | undefined {
    return this.address().family;
  }

  get readyState(): string {
    if (this.readable) return this.writable ? 'open' : 'readOnly';
    return this.writable ? 'writeOnly' : 'closed';
  }

  address(): { address: string | undefined; family: string | undefined; port: number | undefined } {
    return { address: this.local?.host, family: familyOf(this.local), port: this.local?.port };
  }

  setTimeout(ms: number, onTimeout?: () => void): this {
    this.timeout = Math.min(ms, MAX_TIMER_MS);
    if (onTimeout !== undefined) this[ms === 0 ? 'off' : 'once']('timeout', onTimeout);
    this.resetTimer();
    return this;
  }

  setNoDelay(noDelay = true): this {
    if (this.socket?.closed === false) this.socket.setOptions({ noDelay: Boolean(noDelay) });
    return this;
  }

  /** Without a delay Node leaves the system's, which is two hours. */
  setKeepAlive(isOn = false, delayMs = 0): this {
    if (this.socket?.closed === false) this.socket.setOptions({ keepAlive: isOn ? delayMs || 7_200_000 : 0 });
    return this;
  }

  /** It is the connection's task that keeps the process alive. */
  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }

  destroySoon(): void {
    if (this.writable) this.end();
    if (this.writableFinished) this.destroy();
    else this.once('finish', this.destroy);
  }

  resetAndDestroy(): this {
    this.socket?.reset();
    return this.destroy();
  }

  /** The connection is staying on this thread for now. */
  settle(): void {
    if (this.socket === undefined || this.isSettled) return;
    this.isSettled = true;
    this.resetTimer();
    this.waitForData();
  }

  /** Passes on the result of a `tryRead`. */
  deliver(chunk: Buffer | null | undefined): void {
    if (chunk === undefined) return;
    this.bytesRead += chunk?.length ?? 0;
    this.timer?.refresh();
    // `push` would do the same, and then spend a tick on asking for more.
    if (chunk !== null && this.readableFlowing && this.readableLength === 0) this.emit('data', chunk);
    else this.wantsData = this.push(chunk) && chunk !== null;
  }

  override _read(): void {
    this.wantsData = true;
    this.waitForData();
  }

  override _write(chunk: string | Buffer, encoding: BufferEncoding, done: Callback): void {
    this.send([{ chunk, encoding }], done);
  }

  override _writev(pieces: Piece[], done: Callback): void {
    const count = runLength(pieces);
    if (count === pieces.length) this.send(pieces, done);
    else this.send(pieces.slice(0, count), (error) => (error ? done(error) : this._writev(pieces.slice(count), done)));
  }

  override _final(done: Callback): void {
    if (this.socket === undefined) this.destroy();
    else this.socket.shutdown(SHIELDED).then(() => done(), done);
  }

  override _destroy(error: Error | null, done: Callback): void {
    this.takeSocket()?.close();
    done(error);
  }

  protected takeSocket(): Socket | undefined {
    const { socket } = this;
    this.socket = undefined;
    this.isSettled = false;
    this.isWaiting = false;
    this.resetTimer();
    return socket;
  }

  private present(): Socket {
    if (this.socket === undefined) throw closedError();
    return this.socket;
  }

  private send(pieces: Piece[], done: Callback): void {
    const bytes = gather(pieces);
    let sent: number;
    try {
      sent = this.present().tryWrite(bytes);
    } catch (error) {
      done(error as Error);
      return;
    }
    this.bytesWritten += bytes.length;
    this.timer?.refresh();
    if (sent === bytes.length) done();
    else this.writeLater(keep(bytes.subarray(sent)), done);
  }

  private writeLater(bytes: Buffer, done: Callback): void {
    const { endpoint } = this.present();
    this.writing = new Write(endpoint.handle, bytes);
    this.sentAtTimeout = 0;
    endpoint.run(Flag.Writable, this.writing, SHIELDED).then(() => {
      this.writing = undefined;
      this.timer?.refresh();
      done();
    }, done);
  }

  private waitForData(): void {
    const { socket } = this;
    if (socket === undefined || !this.isSettled || this.isWaiting || !this.wantsData) return;
    const { endpoint } = socket;
    const readiness: Operation<typeof DONE> = {
      attempt: () => (endpoint.seemsEmpty ? undefined : DONE),
      ifClosed: DONE,
    };
    this.isWaiting = true;
    endpoint
      .run(Flag.Readable, readiness, SHIELDED)
      .then(() => {
        if (this.socket !== socket) return;
        const chunk = socket.tryRead();
        if (chunk === undefined) endpoint.seemsEmpty = true;
        return this.carriesTls ? this.onTlsRead(socket, chunk) : this.onRead(socket, chunk);
      })
      .catch((error) => this.socket === socket && this.destroy(error));
  }

  private async onTlsRead(socket: Socket, chunk: Buffer | null | undefined): Promise<void> {
    await tlsIsReady();
    if (this.socket !== socket || !this.isShakingHands || !chunk || chunk.length <= HANDSHAKE_PIECE_BYTES) {
      return this.onRead(socket, chunk);
    }
    this.deliver(chunk.subarray(0, HANDSHAKE_PIECE_BYTES));
    return this.onTlsRead(socket, chunk.subarray(HANDSHAKE_PIECE_BYTES));
  }

  private onRead(socket: Socket, chunk: Buffer | null | undefined): void {
    if (this.socket !== socket) return;
    this.deliver(chunk);
    this.isWaiting = false;
    this.waitForData();
  }

  private resetTimer(): void {
    if (this.timer !== undefined) clearTimeout(this.timer);
    this.timer =
      this.isSettled && this.timeout > 0 ? setTimeout(() => this.onSilence(), this.timeout).unref() : undefined;
  }

  /** A long write that the peer is taking bit by bit is not silence. */
  private onSilence(): void {
    const sent = this.writing?.sent ?? this.sentAtTimeout;
    if (sent === this.sentAtTimeout) this.emit('timeout');
    else this.timer?.refresh();
    this.sentAtTimeout = sent;
  }
}
