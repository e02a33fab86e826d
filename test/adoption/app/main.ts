import './settings.ts';
import { configure, main } from 'pilfer';
import { tour } from './tour.ts';

configure({ workers: 2 });
main(async () => console.log(JSON.stringify(await tour())));
