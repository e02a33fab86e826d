import { createHook, executionAsyncResource } from 'node:async_hooks';

const OWNER = Symbol('Pilfer task');

interface Resource<Owner> {
  [OWNER]?: Owner | undefined;
}

/**
 * Tells whose code the thread is running. V8 resumes a task without going through the runtime, so every promise, timer
 * and handle is marked with the task that made it, as an `AsyncLocalStorage` would, and at about its price.
 */
export class Attribution<Owner> {
  isOn = false;
  /** The owner of whatever is made now. */
  private maker: Owner | undefined = undefined;
  private running: Owner | undefined = undefined;
  private readonly outer: (Owner | undefined)[] = [];
  private readonly hook = createHook({
    init: (_id, _type, _trigger, resource: Resource<Owner>) => {
      resource[OWNER] = this.maker;
    },
    before: () => this.enter((executionAsyncResource() as Resource<Owner>)[OWNER]),
    after: () => this.leave(),
  });

  constructor(private readonly onSwitch: (owner: Owner | undefined) => void) {}

  /** Call outside any owner's code. */
  turn(isOn: boolean): void {
    if (isOn === this.isOn) return;
    this.isOn = isOn;
    this.outer.length = 0;
    if (isOn) this.hook.enable();
    else this.hook.disable();
  }

  /** Code that has no owner of its own, such as the runtime's, counts as its caller's. */
  enter(owner: Owner | undefined): void {
    this.outer.push(this.maker);
    this.maker = owner;
    if (owner !== undefined) this.switchTo(owner);
  }

  leave(): void {
    this.maker = this.outer.pop();
    this.switchTo(this.maker);
  }

  private switchTo(owner: Owner | undefined): void {
    if (owner === this.running) return;
    this.running = owner;
    this.onSwitch(owner);
  }
}
