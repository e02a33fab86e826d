/** An ordinary Express app, which knows nothing of Pilfer. */

import { pbkdf2Sync } from 'node:crypto';
import express, { type Express } from 'express';

export default function createApp(): Express {
  return express()
    .get('/ping', (_request, response) => {
      response.send('pong');
    })
    .get('/hash/:password', (request, response) => {
      response.send(pbkdf2Sync(request.params.password, 'salt', 200_000, 32, 'sha256').toString('hex'));
    });
}
