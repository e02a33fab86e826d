import { addon } from '../poller/addon.js';
import { type Address, parseAddress } from './address.js';
import { type Endpoint, State } from './endpoint.js';

/** What sockets and listeners have in common. */
export abstract class Resource {
  /** @internal */
  readonly endpoint: Endpoint;

  /** @internal */
  constructor(endpoint: Endpoint) {
    this.endpoint = endpoint;
  }

  /** Whether it has been closed, or has left this thread. */
  get closed(): boolean {
    return this.endpoint.state !== State.Open;
  }

  /** Pending operations reject with `ERR_SOCKET_CLOSED`. Closing again, or after a move, does nothing. */
  close(): void {
    this.endpoint.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  protected addressOf(end: 'local' | 'remote'): Address | undefined {
    const text = this.closed ? undefined : addon().address(this.endpoint.handle, end === 'remote');
    return typeof text === 'string' ? parseAddress(text) : undefined;
  }
}
