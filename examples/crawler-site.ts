/** A site for the crawler to crawl: numbered pages that link to each other, and are as slow as a distant server. */

import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout } from 'node:timers/promises';

const LATENCY_MS = 20;

function render(page: number, pages: number): string {
  const linked = [0, page >> 1, 4 * page + 1, 4 * page + 2, 4 * page + 3, 4 * page + 4];
  const links = linked.filter((other) => other < pages).map((other) => `<a href="/${other}">Page ${other}</a>`);
  return `<title>Page ${page}</title> <p>${'All work and no play. '.repeat(100 + (page % 100))}</p> ${links.join(' ')}`;
}

export async function serveSite(pages: number) {
  let open = 0;
  let busiest = 0;
  const server = createServer(async (request, response) => {
    busiest = Math.max(busiest, ++open);
    await setTimeout(LATENCY_MS);
    open--;
    response.setHeader('content-type', 'text/html').end(render(Number(request.url?.slice(1)), pages));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    home: `http://127.0.0.1:${(server.address() as AddressInfo).port}/0`,
    /** The most requests that it has had at once. */
    get busiest() {
      return busiest;
    },
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}
