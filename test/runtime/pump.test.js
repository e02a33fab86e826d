import test from 'ava';
import { Pump } from '../../dist/runtime/pump.js';
import { Status } from '../scheduler/constants.js';
import { Rig } from '../scheduler/rig.js';

test('a worker that finds work on its last look before parking takes on the search', async (t) => {
  const rig = new Rig();
  const [worker] = rig.workers;
  const wakes = await new Promise((resolve) => {
    class LateWork extends Pump {
      wakes = [];
      work = () => false;
      linger = () => false;
      hasWork = () => worker.hasWork();

      beginPark() {
        rig.spawn(rig.host);
        return Status.Asleep;
      }

      onWake(isSearching) {
        this.stopped = this.wakes.push(isSearching) === 2;
        if (this.stopped) resolve(this.wakes);
      }
    }
    new LateWork(worker).wake();
  });
  t.deepEqual(wakes, [false, true]);
});
