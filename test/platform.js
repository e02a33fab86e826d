/** What decides whether a test applies here. docs/platforms.md lists what is left out where. */

export const isLinux = process.platform === 'linux';
export const isWindows = process.platform === 'win32';
export const isPosix = !isWindows;
/** Wine sets this in every process that it starts. */
export const isWine = isWindows && process.env.WINELOADER !== undefined;
