import { backends } from 'pilfer/poller';
import { testBackend } from './suite.js';

testBackend(backends()[0]);
