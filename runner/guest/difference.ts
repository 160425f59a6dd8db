// Lists how the files under /slipway/layer differ from those under /slipway/earlier, without reading any of them.
// It runs in a sandbox, as it is. Names are kept as Latin-1, which passes any bytes through.
import fs from "node:fs";

const [NOW, EARLIER, LISTING] = ["/slipway/layer", "/slipway/earlier", "/slipway/listing"];

/** An overlay on several file systems keeps a number for each in the bits above these. */
const INODE_BITS = 32;

const bytesOf = (path: string): Buffer => Buffer.from(path, "latin1");
const statOf = (path: string): fs.BigIntStats => fs.lstatSync(bytesOf(path), { bigint: true });
const namesIn = (directory: string): Set<string> => new Set(fs.readdirSync(bytesOf(directory), "latin1"));

/** No program can set the time of a change, and a file that is moved into another's place brings its own inode. */
const identityOf = ({ ino, ctimeNs }: fs.BigIntStats): string => `${BigInt.asUintN(INODE_BITS, ino)} ${ctimeNs}`;

/** A copy shares no inode with the earlier files, so it was listed when it was made. */
function readListing(): Map<string, string> {
  const lines = fs.readFileSync(LISTING, "latin1").matchAll(/(\d+) (\d+)\.(\d{9})\d* ([^\0]*)\0/g);
  return new Map(
    lines.map(([, inode = "", seconds, nanoseconds, path = ""]) => [
      path,
      `${BigInt.asUintN(INODE_BITS, BigInt(inode))} ${BigInt(`${seconds}${nanoseconds}`)}`,
    ]),
  );
}

const listing = fs.existsSync(LISTING) ? readListing() : undefined;
const changed: string[] = [];
const removed: string[] = [];

function compare(path: string, wasThere: boolean): void {
  const now = statOf(`${NOW}/${path}`);
  const earlier =
    wasThere && (!listing || now.isDirectory() || listing.get(path) !== identityOf(now))
      ? statOf(`${EARLIER}/${path}`)
      : undefined;
  const isSame = wasThere && identityOf(now) === (listing ? listing.get(path) : earlier && identityOf(earlier));
  if (!isSame) changed.push(path);
  if (earlier && earlier.isDirectory() !== now.isDirectory()) removed.push(path);
  // On an overlay, any change below a directory gives that directory a new time.
  if (!now.isDirectory() || (isSame && !listing)) return;

  const names = namesIn(`${NOW}/${path}`);
  const earlierNames = earlier?.isDirectory() ? namesIn(`${EARLIER}/${path}`) : new Set<string>();
  for (const name of earlierNames.difference(names)) removed.push(`${path}/${name}`);
  for (const name of names) compare(`${path}/${name}`, earlierNames.has(name));
}

for (const root of namesIn(NOW)) compare(root, true);
for (const [name, paths] of Object.entries({ changed, removed })) {
  fs.writeFileSync(`/slipway/lists/${name}`, paths.map((path) => `${path}\0`).join(""), "latin1");
}
