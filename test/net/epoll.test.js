import { testBackend } from './suite.js';

testBackend('epoll');
