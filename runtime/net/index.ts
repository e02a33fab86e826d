export type { Address, InternetAddress, Target, UnixAddress } from './address.js';
export { type ConnectOptions, connect } from './connect.js';
export { Listener, type ListenOptions, listen, type ServeOptions } from './listener.js';
export type { SocketOptions } from './options.js';
export { type PipeOptions, type ReadUntilOptions, Socket } from './socket.js';
export { bindUdp, type Datagram, type UdpOptions, UdpSocket } from './udp.js';
