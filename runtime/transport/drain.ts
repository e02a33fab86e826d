import { type MessagePort, receiveMessageOnPort } from 'node:worker_threads';

/** Handles the messages that are waiting on a port now, without a turn of the event loop. */
export function drain<Message>(port: MessagePort, handle: (message: Message) => void): void {
  for (let next = receiveMessageOnPort(port); next !== undefined; next = receiveMessageOnPort(port)) {
    handle(next.message);
  }
}
