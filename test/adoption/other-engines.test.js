import test from 'ava';
import { node, printed } from '../runtime/helpers.js';

for (const engine of ['bun', 'deno']) {
  test(`where the process says that it is ${engine}, the addon is refused before it can crash`, async (t) => {
    const source = `
      import { listen } from 'pilfer/net';
      process.versions.${engine} = '1.0.0';
      await listen({ port: 0 }).catch(({ code }) => console.log(code));`;
    t.deepEqual(await node('--input-type=module', '--eval', source), printed('ERR_ADDON_MISSING'));
  });
}
