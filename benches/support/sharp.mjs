// The peer: fits each file to 2000 px with sharp, on all cores, and prints the total bytes.
// Usage: node sharp.mjs [--lossless] [--tile | --crop X,Y,W,H | --out FOLDER] FILE...
import { writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";

// Unlike `import`, `require` looks in NODE_PATH, where the benchmark installs sharp.
const sharp = createRequire(import.meta.url)("sharp");
const SIDE = 2000;
const ROOM = 3_932_160;

const { values, positionals: files } = parseArgs({
  allowPositionals: true,
  options: {
    tile: { type: "boolean" },
    crop: { type: "string" },
    out: { type: "string" },
    // Taken so that both programs get the same arguments. sharp's PNG is always lossless here.
    lossless: { type: "boolean" },
  },
});

const total = { bytes: 0, squeezed: false };

async function fit(file, region) {
  const image = sharp(file).rotate();
  if (region) image.extract(region);
  image.resize(SIDE, SIDE, { fit: "inside", withoutEnlargement: true });
  const jpeg = () => image.jpeg({ quality: 80 }).toBuffer();
  const bytes = await (file.endsWith(".jpg") ? jpeg() : image.png().toBuffer());
  // JPEG is sharp's quickest way under the byte budget; its palette takes seconds.
  if (bytes.length <= ROOM) return bytes;
  total.squeezed = true;
  return jpeg();
}

async function regions(file) {
  if (values.crop) {
    const [left, top, width, height] = values.crop.split(",").map(Number);
    return [{ left, top, width, height }];
  }
  if (!values.tile) return [null];
  const { width, height } = await sharp(file).metadata();
  const count = Math.ceil((height - 250) / (SIDE - 250));
  const slice = Math.ceil((height + (count - 1) * 250) / count);
  const top = (index) => Math.round(((height - slice) * index) / (count - 1));
  const slices = Array.from({ length: count }, (_, i) => ({ left: 0, top: top(i), width, height: slice }));
  return [null, ...slices];
}

async function worker() {
  for (let file; (file = files.shift()); ) {
    const results = await Promise.all((await regions(file)).map((region) => fit(file, region)));
    if (values.out) await writeFile(join(values.out, basename(file)), results[0]);
    for (const bytes of results) total.bytes += bytes.length;
  }
}
await Promise.all(Array.from({ length: availableParallelism() }, worker));
console.log(JSON.stringify(total));
