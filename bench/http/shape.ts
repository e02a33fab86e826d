export const BODY = 'Hello, world';
export const CONNECTIONS = 32;
export const PER_SECOND = 2000;
export const HEAVY_MS = 50;
export const HEAVY_EVERY_MS = 100;
export const BACKEND_MS = 10;
export const WRK_CONNECTIONS = 64;

/** What the open-loop generator sends. `heavy` is left out where nothing but trivial requests arrive. */
export interface Load {
  port: number;
  trivial: string;
  heavy?: string;
  warmUpMs: number;
  measuredMs: number;
}
