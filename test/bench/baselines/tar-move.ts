import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import zlib from "node:zlib";
import { git, type Remote } from "../../support/git.ts";
import { scratchDirectory } from "../../support/scratch.ts";

/** Times are milliseconds. `status` is the first `git status` afterwards, and `listed` what that printed. */
export type Move = { save: number; wake: number; bytes: number; status: number; listed: string };

/** As Slipway compresses. */
const ZSTD = { chunkSize: 256 * 1024, params: { [zlib.constants.ZSTD_c_compressionLevel]: 1 } };

async function timeOf(tar: ReturnType<typeof spawn>, piping: Promise<void>): Promise<number> {
  const started = performance.now();
  const [[status]] = await Promise.all([once(tar, "close"), piping]);
  assert.equal(status, 0, "tar failed.");
  return performance.now() - started;
}

/** Makes `change` in a checkout, and gives what moves all of that through a file, with tar and zstd. */
export function tarMove(remote: Remote, change: string): () => Promise<Move> {
  const checkout = remote.clone();
  execFileSync("bash", ["-ec", change], { cwd: checkout });
  return async () => {
    const [archive, copy] = [path.join(scratchDirectory(), "all.tar.zst"), scratchDirectory()];
    const pack = spawn("tar", ["--create", "."], { cwd: checkout });
    const save = await timeOf(
      pack,
      pipeline(pack.stdout, zlib.createZstdCompress(ZSTD), fs.createWriteStream(archive)),
    );
    // Or tar would leave before its input has ended.
    const unpack = spawn("tar", ["--extract", "--ignore-zeros"], { cwd: copy });
    const decompressor = zlib.createZstdDecompress({ chunkSize: ZSTD.chunkSize });
    const wake = await timeOf(unpack, pipeline(fs.createReadStream(archive), decompressor, unpack.stdin));
    const started = performance.now();
    const listed = git(copy, "status", "--porcelain");
    const move = { save, wake, bytes: fs.statSync(archive).size, status: performance.now() - started, listed };
    await Promise.all([archive, copy].map((each) => fs.promises.rm(each, { recursive: true })));
    return move;
  };
}
