import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { RunnableDevEnvironment } from 'vite';

const MODULE_SYNTAX = /^\s*(?:import|export)\b/m;

/** One for the thread, so that each module is evaluated once. */
let environment: Promise<RunnableDevEnvironment> | undefined;

/** Vitest leaves dependencies to Node, and Vite alone cannot run CommonJS. */
export function needsVite(url: string): boolean {
  if (!url.startsWith('file:') || url.includes('/node_modules/')) return false;
  return MODULE_SYNTAX.test(readFileSync(new URL(url), 'utf8'));
}

export async function importWithVite(url: string): Promise<Record<string, unknown>> {
  environment ??= createEnvironment(url);
  return (await environment).runner.import(fileURLToPath(url));
}

async function createEnvironment(importer: string): Promise<RunnableDevEnvironment> {
  const path = createRequire(createRequire(importer).resolve('vitest/package.json')).resolve('vite');
  const vite: typeof import('vite') = await import(pathToFileURL(path).href);
  const pilfer = { consumer: 'server', dev: { moduleRunnerTransform: true }, resolve: { external: true } } as const;
  const config = await vite.resolveConfig({ configFile: false, envDir: false, environments: { pilfer } }, 'serve');
  const created = vite.createRunnableDevEnvironment('pilfer', config, { hot: false, runnerOptions: { hmr: false } });
  await created.init();
  return created;
}
