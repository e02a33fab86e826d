import type { WaitOptions } from '../cancel/wait.js';
import { coded } from '../errors.js';
import { addon, Flag } from '../poller/addon.js';
import { type Checks, checkBoolean } from '../validate.js';
import {
  attemptedAt,
  type InternetAddress,
  openFor,
  type Place,
  parseAddress,
  placeOf,
  placesOf,
  settingsOf,
  type Target,
  type UnixAddress,
} from './address.js';
import { type Bytes, receive, toBytes } from './bytes.js';
import type { Operation } from './operation.js';
import { applyOptions, BIND, type BindOptions, PACKET, type PacketOptions } from './options.js';
import { Resource } from './resource.js';
import { WRITE_OVERHEAD_BYTES } from './write.js';

export interface UdpOptions extends PacketOptions, BindOptions {
  /** Allows sending to a broadcast address. */
  readonly broadcast?: boolean | undefined;
}

export interface Datagram {
  readonly data: Buffer;
  /** The sender's. */
  readonly address: InternetAddress;
}

type UdpTarget = Exclude<Target, UnixAddress>;

const UDP: Checks<UdpOptions> = { ...PACKET, ...BIND, broadcast: checkBoolean };

function udpSettings<Options>(address: UdpTarget, options: Options, checks: Checks<Options>): Target & Options {
  const settings = settingsOf(address, options, checks);
  if (settings.path === undefined) return settings;
  throw coded(TypeError, 'ERR_INVALID_ARG_VALUE', 'A UDP address has a port, not a path');
}

/** A bound UDP socket. It keeps the process alive only while an operation is pending. */
export class UdpSocket extends Resource {
  readonly address = this.addressOf('local') as InternetAddress;
  private readonly receiving: Operation<Datagram> = {
    attempt: () => {
      const data = receive(this.endpoint.handle, true);
      return data && { data, address: parseAddress(addon().sender()) as InternetAddress };
    },
  };

  /** Sends one datagram, whole. */
  async sendTo(data: Bytes, address: UdpTarget, options?: WaitOptions): Promise<void> {
    const bytes = toBytes('data', data);
    const target = udpSettings(address, {}, {});
    const family = this.address.host.includes(':') ? 6 : 4;
    const place = placeOf(target) ?? (await placesOf({ ...target, ...options }, family))[0];
    await this.endpoint.run(Flag.Writable, this.sending(bytes, place), options);
  }

  recvFrom(options?: WaitOptions): Promise<Datagram> {
    return this.endpoint.run(Flag.Readable, this.receiving, options);
  }

  /** Never waits, so the host must be numeric. Returns whether the datagram was sent. */
  trySendTo(data: Bytes, address: UdpTarget): boolean {
    const place = placeOf(udpSettings(address, {}, {}));
    if (place === undefined) throw coded(TypeError, 'ERR_INVALID_ARG_VALUE', 'address.host must be an IP address');
    return this.endpoint.tryNow(Flag.Writable, this.sending(toBytes('data', data), place)) !== undefined;
  }

  /** Never waits: `undefined` if nothing has arrived. */
  tryRecvFrom(): Datagram | undefined {
    return this.endpoint.tryNow(Flag.Readable, this.receiving);
  }

  private sending(bytes: Uint8Array, place: Place): Operation<number> {
    const attempt = () => attemptedAt(place, addon().sendTo(this.endpoint.handle, bytes, ...place), 'sendto');
    return { attempt, size: bytes.length + WRITE_OVERHEAD_BYTES };
  }
}

/**
 * Binds a UDP socket. Port 0 takes any free one.
 *
 * @example
 * using udp = await bindUdp({ port: 5353 });
 * const { data, address } = await udp.recvFrom();
 * await udp.sendTo(data, address);
 */
export async function bindUdp(address: UdpTarget & UdpOptions, options: UdpOptions = {}): Promise<UdpSocket> {
  const settings = udpSettings(address, options, UDP);
  const [place] = await placesOf(settings);
  const bound = await openFor(place, true, ({ handle }) => {
    applyOptions(handle, place, { ...settings, ipv6Only: settings.ipv6Only ?? false });
    attemptedAt(place, addon().bind(handle, ...place), 'bind');
  });
  return new UdpSocket(bound);
}
