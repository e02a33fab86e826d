// Lets `npm start` and `npm test` work on a fresh clone.
import { execSync } from 'node:child_process';

try {
  execSync('npm ls --include=dev', { stdio: 'ignore' });
} catch {
  execSync('npm ci --include=dev --ignore-scripts', { stdio: ['ignore', 2, 2] });
}
