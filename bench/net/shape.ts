/** How many connections carry the load. */
export const ACTIVE = 64;
export const MESSAGE_BYTES = 64;
export const BULK_BYTES = 256 * 1024;
export const PACED_PER_SECOND = 2000;
