// Packs a chosen folder as a .tar.gz, without hidden files, caches and virtual environments.

const BLOCK = 512;
const NAME_BYTES = 100;
const CLUTTER = /\/(\.[^/]*|__pycache__)(\/|$)/;

const encode = (text) => new TextEncoder().encode(text);

export async function packFolder(files) {
  const paths = files.map((file) => file.webkitRelativePath);
  const environments = paths.filter((path) => path.endsWith("/pyvenv.cfg")).map((path) => path.replace(/[^/]+$/, ""));
  const isWanted = (path) => !CLUTTER.test(path) && !environments.some((folder) => path.startsWith(folder));
  const parts = files.filter((_, index) => isWanted(paths[index])).flatMap(member);
  const tar = new Blob([...parts, new Uint8Array(2 * BLOCK)]);
  const packed = await new Response(tar.stream().pipeThrough(new CompressionStream("gzip"))).blob();
  return new File([packed], `${paths[0].split("/")[0].replace(/^\.+/, "") || "agent"}.tar.gz`);
}

/** In GNU's format, a record of type L holds the name of the file that follows, at any length. */
function member(file) {
  const name = new Blob([file.webkitRelativePath, "\0"]);
  return [...record("././@LongLink", "L", name), ...record("file", "0", file)];
}

function record(name, type, content) {
  const header = new Uint8Array(BLOCK);
  const putOctal = (value, offset, digits) => header.set(encode(value.toString(8).padStart(digits, "0")), offset);
  header.set(encode(name));
  putOctal(0o644, NAME_BYTES, 7);
  putOctal(content.size, 124, 11);
  putOctal(Math.floor(Date.now() / 1000), 136, 11);
  header.set(encode(`        ${type}`), 148); // The checksum counts its own field as spaces.
  header.set(encode("ustar  "), 257);
  putOctal(header.reduce((sum, byte) => sum + byte), 148, 7);
  return [header, content, new Uint8Array((BLOCK - (content.size % BLOCK)) % BLOCK)];
}
