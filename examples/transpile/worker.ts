/** A worker file for Piscina. It knows nothing of Pilfer. */

import { readFile } from 'node:fs/promises';
import { Piscina } from 'piscina';
import ts from 'typescript';

if (!Piscina.isWorkerThread) throw new Error('This file is for worker threads');

const compilerOptions: ts.CompilerOptions = Piscina.workerData.compilerOptions;

export default async function transpile(fileName: string): Promise<string> {
  return ts.transpileModule(await readFile(fileName, 'utf8'), { fileName, compilerOptions }).outputText;
}
