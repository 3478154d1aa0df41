/** First in, first out, at a cost that does not grow with its length, as `Array.shift`'s does. */
export class Queue<T> {
  private items: (T | undefined)[] = [];
  private head = 0;

  get length(): number {
    return this.items.length - this.head;
  }

  push(item: T): void {
    this.items.push(item);
  }

  unshift(items: T[]): void {
    if (items.length > this.head) {
      this.items = [...items, ...this.items.slice(this.head)];
      this.head = 0;
    } else {
      this.head -= items.length;
      items.forEach((item, index) => (this.items[this.head + index] = item));
    }
  }

  peek(): T | undefined {
    return this.items[this.head];
  }

  shift(): T | undefined {
    const item = this.items[this.head];
    if (item === undefined) return undefined;
    this.items[this.head++] = undefined;
    if (this.head > 1024 && this.head * 2 > this.items.length) {
      this.items = this.items.slice(this.head);
      this.head = 0;
    }
    return item;
  }
}
