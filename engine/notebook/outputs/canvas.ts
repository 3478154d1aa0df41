import { crc32, deflateSync } from "node:zlib";
import { rgb } from "d3-color";

interface Pixels {
  data: Uint8ClampedArray;
}

/** As much of a canvas and its context as Plot needs for colour ramps and rasters. */
export class Canvas {
  width = 1;
  height = 1;
  fillStyle = "black";
  globalAlpha = 1;
  private pixels = new Uint8ClampedArray();

  getContext(): this {
    this.clearRect();
    return this;
  }

  clearRect(): void {
    this.pixels = this.createImageData().data as Uint8ClampedArray<ArrayBuffer>;
  }

  /** Plot fills one pixel at a time. */
  fillRect(x: number, y: number): void {
    const { r, g, b, opacity } = rgb(this.fillStyle);
    this.pixels.set([r, g, b, 255 * opacity * this.globalAlpha], 4 * (y * this.width + x));
  }

  createImageData(): Pixels & { width: number; height: number } {
    const { width, height } = this;
    return { width, height, data: new Uint8ClampedArray(4 * width * height) };
  }

  getImageData(): Pixels {
    return { data: this.pixels };
  }

  putImageData({ data }: Pixels): void {
    this.pixels.set(data);
  }

  toDataURL(): string {
    const stride = 4 * this.width;
    const rows = Array.from({ length: this.height }, (_, y) => [
      Buffer.of(0),
      Buffer.from(this.pixels.subarray(y * stride, (y + 1) * stride)),
    ]);
    const png = Buffer.concat([
      Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
      chunk("IHDR", Buffer.concat([word(this.width), word(this.height), Buffer.of(8, 6, 0, 0, 0)])),
      chunk("IDAT", deflateSync(Buffer.concat(rows.flat()))),
      chunk("IEND", Buffer.of()),
    ]);
    return `data:image/png;base64,${png.toString("base64")}`;
  }
}

function chunk(type: string, data: Buffer): Buffer {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([word(data.length), body, word(crc32(body))]);
}

function word(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
