import { testBackend } from './suite.js';

testBackend('poll');
