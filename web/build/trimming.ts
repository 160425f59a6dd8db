import path from "node:path";
import type { Plugin } from "vite";

/** Keeps only the strokes of an icon: no style uses its names, and only React's development build asks for keys. */
export const bareIcons: Plugin = {
  name: "bare-icons",
  apply: "build",
  enforce: "pre",
  resolveId: {
    filter: { id: /\/createLucideIcon\.mjs$/ },
    handler: () => path.join(import.meta.dirname, "../ui/icon.ts"),
  },
  transform: {
    filter: { id: /lucide-react\/dist\/esm\/icons\// },
    handler: (code) => ({
      code: code.replace(/,\s*key: "\w+"|\bname: "[\w-]+",|\bsize: 24,|\baliases: \[[^\]]*\]/g, ""),
      map: null,
    }),
  },
};

/** Marked ends by making a default instance, which keeps the bundler from dropping its writer of HTML. */
export const lexerAlone: Plugin = {
  name: "lexer-alone",
  apply: "build",
  transform: {
    filter: { id: /marked\/lib\/marked\.esm\.js$/ },
    handler(code) {
      const nameOf = (exported: string): string | undefined => code.match(`([\\w$]+) as ${exported}\\b`)?.[1];
      const instance = code.lastIndexOf(`=new ${nameOf("Marked")};`);
      if (instance < 0) return this.error("Marked no longer ends with its default instance.");
      return { code: `${code.slice(0, instance)};export{${nameOf("Lexer")} as Lexer};`, map: null };
    },
  },
};
