import { useEffect, useState, type ReactNode } from "react";
import type { ViewerProps } from "./viewer.ts";

interface Loaded {
  bytes: Uint8Array;
  /** Null if the browser could not decode it. */
  image: HTMLImageElement | null;
}

/** Always an `img`, in which an SVG runs no script and fetches nothing. */
export function ImageViewer({ name, bytes, fallback }: ViewerProps): ReactNode {
  const [fit, setFit] = useState(true);
  const [loaded, setLoaded] = useState<Loaded | null>(null);
  const isSvg = /\.svg$/i.test(name);
  useEffect(() => {
    let wanted = true;
    void decode(bytes, isSvg).then((image) => wanted && setLoaded({ bytes, image }));
    return () => {
      wanted = false;
    };
  }, [bytes, isSvg]);
  const image = loaded?.bytes === bytes ? loaded.image : undefined;
  if (image === null) {
    const expected = isSvg ? "well-formed SVG with an xmlns" : "a whole PNG, JPEG, GIF or WebP image";
    return fallback(`The file is not ${expected}.`);
  }
  return (
    <div className="fill">
      <div className="viewer-bar">
        <span className="muted">
          {isSvg ? "SVG" : image && `${image.naturalWidth} × ${image.naturalHeight} px`}
        </span>
        <button className="chip viewer-end" aria-pressed={!fit} onClick={() => setFit(!fit)}>
          Actual size
        </button>
      </div>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls, so keys must reach it */}
      <div className="viewer-image scroll" data-fit={fit} tabIndex={0}>
        {image && <img src={image.src} alt={name} width={image.naturalWidth} height={image.naturalHeight} />}
      </div>
    </div>
  );
}

async function decode(bytes: Uint8Array, isSvg: boolean): Promise<HTMLImageElement | null> {
  // Browsers tell the other formats apart by their first bytes. The page's policy allows no blob: URL.
  const blob = new Blob([bytes as Uint8Array<ArrayBuffer>], { type: isSvg ? "image/svg+xml" : "image/png" });
  const reader = new FileReader();
  reader.readAsDataURL(blob);
  await new Promise((resolve) => reader.addEventListener("loadend", resolve));
  const image = new Image();
  image.src = reader.result as string;
  return image.decode().then(
    () => image,
    () => null,
  );
}
