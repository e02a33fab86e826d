import assert from 'node:assert/strict';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

export function tracePath(t) {
  const folder = mkdtempSync(join(tmpdir(), 'pilfer-'));
  t.teardown(() => rmSync(folder, { recursive: true }));
  return join(folder, 'trace.json');
}

/** `fib (tasks.js:21)` becomes `fib`. */
export const short = (label) => label.split(' (')[0];

export async function eventually(find) {
  for (;;) {
    const found = find();
    if (found) return found;
    await setTimeout(5);
  }
}

/** The messages about a runtime, as they are published. */
export function messagesOn(t, name, runtime) {
  const messages = [];
  const listener = (message) => message.runtime === runtime && messages.push(message);
  subscribe(name, listener);
  t.teardown(() => unsubscribe(name, listener));
  return messages;
}

/**
 * Reads a trace as a viewer does: in order of time, pairing the ends of spans, and binding the ends of arrows to the
 * spans around them. It throws on whatever a viewer would have to drop.
 */
export function readTrace(path) {
  const { traceEvents, otherData } = JSON.parse(readFileSync(path, 'utf8'));
  assert.equal(otherData.version, 1);
  const tracks = new Map(traceEvents.filter((e) => e.name === 'thread_name').map((e) => [e.tid, e.args.name]));
  const trace = { tracks: [...tracks.values()].sort(), spans: [], marks: [], arrows: [] };
  const current = new Map();
  const tails = new Map();
  for (const { ph, ts, dur, tid, id, cat, name, args = {} } of traceEvents.filter((e) => e.ph !== 'M').sort(byTime)) {
    const track = tracks.get(tid);
    assert(track !== undefined && ts >= 0);
    const around = current.get(tid)?.end >= ts ? current.get(tid) : undefined;
    if (ph === 'B' || ph === 'X') {
      assert.equal(around, undefined, `${name} overlaps another span`);
      current.set(tid, { track, cat, name: short(name), label: name, args, start: ts, end: ts + (dur ?? Infinity) });
      trace.spans.push(current.get(tid));
    } else if (ph === 'E') {
      Object.assign(around, { end: ts, args: { ...around.args, ...args } });
    } else if (ph === 'i') {
      trace.marks.push({ track, name, args, at: ts });
    } else if (ph === 's') {
      tails.set(id, around);
    } else {
      assert(ph === 'f' && tails.has(id) && around !== undefined);
      trace.arrows.push({ from: tails.get(id), to: around });
    }
  }
  return trace;
}

const byTime = (a, b) => a.ts - b.ts;

export const named = (events, name) => events.filter((event) => event.name === name);
export const startsOf = ({ spans }, name) => named(spans, name).filter(({ cat }) => cat === 'start');
