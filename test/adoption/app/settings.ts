// Imported ahead of Pilfer, so that in a bundle it runs on every thread, as an application's own settings would.
if (process.env.PATH === undefined) throw new Error('The environment is missing');
