/** The width of the square matrices. */
export const N = 512;
