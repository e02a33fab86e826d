import { type MessagePort, receiveMessageOnPort } from 'node:worker_threads';

/** Handles the messages that are waiting on a port now, without a turn of the event loop. */
export function drain<Message>(port: MessagePort, handle: (message: Message) => void): void {
  // A thread that is being terminated runs on for a moment, and Node gives it an empty message for every call.
  for (let next = receiveMessageOnPort(port); next?.message !== undefined; next = receiveMessageOnPort(port)) {
    handle(next.message);
  }
}
