import { testBackend } from './suite.js';

testBackend('select');
