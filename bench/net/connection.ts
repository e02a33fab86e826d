import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { verify } from '../workload.js';

interface Reply {
  message: Buffer;
  received: number;
  resolve(): void;
}

const scratch = Buffer.alloc(256 * 1024);

/** A client of an echo server. A wrong byte, an error or an early end throws, which fails the sample. */
export class Connection {
  private readonly socket: Socket;
  private readonly awaited: Reply[] = [];

  private constructor(port: number) {
    // `onread` bypasses Node's streams, which lets the client keep up with the server.
    const onread = { buffer: scratch, callback: (length: number) => this.receive(length) };
    this.socket = connect({ host: '127.0.0.1', port, noDelay: true, onread }).on('end', () => verify(false));
  }

  static async open(port: number): Promise<Connection> {
    const connection = new Connection(port);
    await once(connection.socket, 'connect');
    return connection;
  }

  /** Resolves when all of the message has come back. Several may be under way. */
  echo(message: Buffer): Promise<void> {
    this.socket.write(message);
    return new Promise((resolve) => this.awaited.push({ message, received: 0, resolve }));
  }

  close(): void {
    this.socket.destroy();
  }

  private receive(length: number): true {
    for (let start = 0; start < length;) {
      verify(this.awaited.length > 0);
      const next = this.awaited[0];
      const count = Math.min(length - start, next.message.length - next.received);
      verify(scratch.compare(next.message, next.received, next.received + count, start, start + count) === 0);
      start += count;
      next.received += count;
      if (next.received === next.message.length) this.awaited.shift()?.resolve();
    }
    return true;
  }
}
