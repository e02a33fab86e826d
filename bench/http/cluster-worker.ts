import { type AppName, apps } from './apps.js';
import { inline } from './servers.js';

(await apps[process.argv[2] as AppName](inline)).listen(0, '127.0.0.1');
