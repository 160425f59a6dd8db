import { createHash } from "node:crypto";
import tailwind from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { buildSync } from "esbuild";
import { defineConfig, type Plugin } from "vite";

/** Builds the service worker, and tells it the files that index.html names. So each release has a worker of its own. */
const serviceWorker: Plugin = {
  name: "service-worker",
  enforce: "post",
  generateBundle(_options, bundle) {
    const page = bundle["index.html"];
    if (page?.type !== "asset") return this.error("The build has no index.html.");
    const html = String(page.source);
    const release = {
      id: createHash("sha256").update(html).digest("hex").slice(0, 16),
      shell: ["/icon.svg", ...(html.match(/\/assets\/[^"]+/g) ?? [])],
    };
    const { outputFiles } = buildSync({
      entryPoints: [`${import.meta.dirname}/service-worker/main.ts`],
      define: { RELEASE: JSON.stringify(release) },
      bundle: true,
      minify: true,
      write: false,
    });
    this.emitFile({ type: "asset", fileName: "service-worker.js", source: outputFiles[0].text });
  },
};

export default defineConfig({
  root: import.meta.dirname,
  plugins: [react(), tailwind(), serviceWorker],
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    // The Content-Security-Policy allows data: addresses for images only.
    assetsInlineLimit: 0,
    // Otherwise what the start shares with lazy parts comes as dozens of files, each with a round trip of its own.
    rolldownOptions: { output: { codeSplitting: { groups: [{ name: "start", tags: ["$initial"] }] } } },
  },
});
