import { configure } from 'pilfer';
import { consume } from 'pilfer/bullmq';
import * as tasks from './tasks.js';

const [queueName, options] = JSON.parse(process.argv[2]);
configure({ workers: 1 });
consume(queueName, tasks, options);
