/**
 * Crawls a site that it serves itself: a few downloads at a time, and parsing on every core. Ctrl-C stops it cleanly.
 *
 *     node dist/examples/crawler.js [pages]
 */

import { main, parallel, task } from 'pilfer';
import { serveSite } from './crawler-site.js';

const CONNECTIONS = 8;

type Download = { url: string; html: string };

const download = task(import.meta, async function (url: string): Promise<Download> {
  const response = await fetch(url, { signal: this.signal });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return { url, html: await response.text() };
});

const parse = task(import.meta, ({ url, html }: Download) => ({
  title: html.match(/<title>(.*?)<\/title>/)?.[1],
  words: html.replace(/<.*?>/g, ' ').match(/\w+/g)?.length ?? 0,
  links: Array.from(html.matchAll(/href="(.*?)"/g), ([, href]) => new URL(href, url).href),
}));

async function* downloads(urls: string[], signal: AbortSignal) {
  const options = { concurrency: CONNECTIONS, ordered: false, signal };
  for await (const { value } of parallel.stream(urls, download, options)) yield value;
}

/** Breadth first. Each page is parsed as soon as it arrives, while the next ones download. */
async function* crawl(home: string, signal: AbortSignal) {
  const seen = new Set([home]);
  const frontier = [home];
  while (frontier.length > 0) {
    for await (const { value: page } of parallel.stream(downloads(frontier.splice(0), signal), parse, { signal })) {
      yield page;
      for (const link of page.links) {
        if (!seen.has(link)) frontier.push(link);
        seen.add(link);
      }
    }
  }
}

main(async () => {
  const size = Number(process.argv[2] ?? 1000);
  if (!Number.isSafeInteger(size) || size < 1) throw 'Usage: crawler [pages], a whole number of at least 1';

  const interrupt = new AbortController();
  process.once('SIGINT', () => interrupt.abort());
  using site = await serveSite(size);

  let pages = 0;
  try {
    for await (const { title, words } of crawl(site.home, interrupt.signal)) {
      console.log(`${title}: ${words} words`);
      pages++;
    }
    console.log(`Crawled ${pages} pages, at most ${site.busiest} at a time`);
  } catch (error) {
    if (!interrupt.signal.aborted) throw error;
    console.log(`Stopped after ${pages} pages`);
    process.exitCode = 130;
  }
});
