// A preload that lets a test replace the addon's functions, which are read-only, through `globalThis.addon`.
const { dlopen } = process;
process.dlopen = (module, ...args) => {
  dlopen(module, ...args);
  globalThis.addon = module.exports = { ...module.exports };
};
