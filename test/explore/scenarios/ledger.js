import assert from 'node:assert/strict';

/** What became of each task. A task's name is its parent's, a slash, and its own. */
export class Ledger {
  entries = [];

  /** Returns the entry's number. */
  open(name, body, spawner, home) {
    const entry = { name, body, spawner, home, isPublished: false, starts: [], settled: 0, hasCrashed: false };
    return this.entries.push(entry) - 1;
  }

  /** Whether the task has started, or never will because it or an ancestor crashed. */
  isAccountedFor(task) {
    const accountsForIt = ({ name, starts, hasCrashed }) =>
      name === task ? starts.length > 0 || hasCrashed : hasCrashed && task.startsWith(`${name}/`);
    return this.entries.some(accountsForIt);
  }

  check() {
    for (const { name, spawner, home, isPublished, starts, settled, hasCrashed } of this.entries) {
      assert.ok(starts.length <= 1, `Task ${name} started twice`);
      assert.ok(starts.length === 1 || hasCrashed || !isPublished, `Task ${name} never started`);
      assert.ok(settled === 1 || spawner.isDead, `Task ${name} settled ${settled} times`);
      for (const { thread, worker } of starts) {
        assert.ok(worker === (home ?? worker), `Task ${name} ran on the wrong worker`);
        assert.ok(thread.isDead || !hasCrashed, `Task ${name} was failed although its worker lives`);
      }
    }
  }
}
