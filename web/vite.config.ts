import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import tailwind from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { buildSync } from "esbuild";
import { defineConfig, type Plugin, type Rolldown } from "vite";

const TASK_PAGE = "conversation/task-page.tsx";
/** The lazy parts without which an offline start shows a blank page, or no task. */
const ESSENTIAL_PARTS = [TASK_PAGE, "conversation/turn-views.ts", "language/zh/catalogue.ts"];

/** The file of a lazy part, and all that it imports. */
function filesOfPart(bundle: Rolldown.OutputBundle, source: string): string[] {
  const chunks = Object.values(bundle).filter((output) => output.type === "chunk");
  const part = chunks.find(({ moduleIds }) => moduleIds.includes(`${import.meta.dirname}/${source}`));
  if (!part) throw new Error(`No file of the build holds ${source}.`);
  const files = new Set([part.fileName]);
  for (const file of files) {
    const chunk = chunks.find(({ fileName }) => fileName === file);
    for (const needed of [...(chunk?.imports ?? []), ...(chunk?.viteMetadata?.importedCss ?? [])]) files.add(needed);
  }
  return [...files].map((file) => `/${file}`);
}

/** Builds the service worker, and tells it the files that index.html names. So each release has a worker of its own. */
const serviceWorker: Plugin = {
  name: "service-worker",
  enforce: "post",
  generateBundle(_options, bundle) {
    const page = bundle["index.html"];
    if (page?.type !== "asset") return this.error("The build has no index.html.");
    const html = String(page.source);
    const shell = html.match(/(?<=")\/[^"]+\.(js|css|svg)(?=")/g) ?? [];
    // Files from public/ keep their names when they change.
    const unhashed = shell.filter((file) => !file.startsWith("/assets/"));
    const contents = [html, ...unhashed.map((file) => readFileSync(`${import.meta.dirname}/public${file}`, "utf8"))];
    const release = {
      id: createHash("sha256").update(contents.join()).digest("hex").slice(0, 16),
      shell,
      essentials: ESSENTIAL_PARTS.flatMap((source) => filesOfPart(bundle, source)),
    };
    const { outputFiles } = buildSync({
      entryPoints: [`${import.meta.dirname}/service-worker/main.ts`],
      define: { RELEASE: JSON.stringify(release) },
      loader: { ".png": "dataurl" },
      bundle: true,
      minify: true,
      write: false,
    });
    this.emitFile({ type: "asset", fileName: "service-worker.js", source: outputFiles[0].text });
  },
};

/** Each stroke of an icon has a random key, which only React's development build asks for and gzip cannot shrink. */
const keylessIcons: Plugin = {
  name: "keyless-icons",
  apply: "build",
  transform: {
    filter: { id: /lucide-react\/dist\/esm\/icons\// },
    handler: (code) => ({ code: code.replace(/,\s*key: "\w+"/g, ""), map: null }),
  },
};

export default defineConfig({
  root: import.meta.dirname,
  plugins: [react(), tailwind(), keylessIcons, serviceWorker],
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    // The Content-Security-Policy allows data: addresses for images only.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    rolldownOptions: {
      output: {
        // Each group takes in all that it imports. Otherwise what these two share with other parts comes as dozens of
        // files, which compress badly and each cost a request.
        codeSplitting: {
          groups: [
            { name: "start", tags: ["$initial"], priority: 1 },
            { name: "task-page", test: (id) => id.endsWith(TASK_PAGE) },
          ],
        },
      },
    },
  },
});
