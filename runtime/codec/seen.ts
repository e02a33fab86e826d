/** Up to this many objects, a scan beats a hash table. */
const SCAN_LIMIT = 16;

/** Numbers the objects of one message, so that cycles and repeated references survive. */
export class Seen {
  private readonly few: (object | undefined)[] = new Array(SCAN_LIMIT).fill(undefined);
  private many: Map<object, number> | undefined = undefined;
  private count = 0;

  /** Returns the object's number if it has one; otherwise gives it the next and returns -1. */
  visit(value: object): number {
    const { few, count } = this;
    if (count < SCAN_LIMIT) {
      for (let number = 0; number < count; number++) if (few[number] === value) return number;
      few[this.count++] = value;
      return -1;
    }
    this.many ??= new Map(few.map((object, number) => [object as object, number]));
    const number = this.many.get(value);
    if (number !== undefined) return number;
    this.many.set(value, this.count++);
    return -1;
  }

  clear(): void {
    for (let number = Math.min(this.count, SCAN_LIMIT) - 1; number >= 0; number--) this.few[number] = undefined;
    this.many = undefined;
    this.count = 0;
  }
}
