import { Buffer } from 'node:buffer';
import type { Duplex } from 'node:stream';
import { SHIELDED } from '../cancel/wait.js';
import type { Socket } from './socket.js';

let Stream: typeof Duplex | undefined;

export function toStream(socket: Socket): Duplex {
  Stream ??= process.getBuiltinModule('node:stream').Duplex;
  // A socket that is closed under its stream just takes the stream with it.
  const fail = (error: Error) => stream.destroy(socket.closed ? undefined : error);
  const finish = (operation: Promise<void>, done: (error?: Error) => void) =>
    operation.then(done as () => void, (error) => {
      fail(error);
      done(error);
    });
  const stream: Duplex = new Stream({
    read: () => socket.read(SHIELDED).then((chunk) => stream.push(chunk), fail),
    write: (chunk, _encoding, done) => finish(socket.write(chunk, SHIELDED), done),
    writev: (chunks, done) => finish(socket.write(Buffer.concat(chunks.map(({ chunk }) => chunk)), SHIELDED), done),
    final: (done) => finish(socket.shutdown(SHIELDED), done),
    destroy(error, done) {
      socket.close();
      done(error);
    },
  });
  return stream;
}
