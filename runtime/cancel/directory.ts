import type { Address } from '../../scheduler/memory.js';
import type { Token } from './token.js';

/**
 * One thread's tokens, by the addresses of their cells. A worker adds and deletes one for every quick task that can be
 * cancelled, which would have a `Map` rebuild its table every few tasks. So the first has a place of its own.
 */
export class Directory {
  private first: Token | undefined = undefined;
  private readonly others = new Map<Address, Token>();

  get(address: Address): Token | undefined {
    if (this.first?.cell.address === address) return this.first;
    return this.others.size === 0 ? undefined : this.others.get(address);
  }

  /** Its address must have no token. */
  add(token: Token): void {
    if (this.first === undefined) this.first = token;
    else this.others.set(token.cell.address, token);
  }

  delete(token: Token): void {
    if (token === this.first) this.first = undefined;
    else this.others.delete(token.cell.address);
  }

  all(): Token[] {
    return this.first === undefined ? [...this.others.values()] : [this.first, ...this.others.values()];
  }
}
