import path from "node:path";
import type { Plugin } from "vite";
import { limits } from "../../protocol/limits.ts";

const PATH = /\[\s*"path",\s*\{\s*d: "([^"]+)"\s*\}\s*\],?/g;

/** Keeps only the strokes of an icon, with its plain paths joined into one. */
export const bareIcons: Plugin = {
  name: "bare-icons",
  apply: "build",
  enforce: "pre",
  transform: {
    filter: { id: /lucide-react\/dist\/esm\/icons\/(?!index\.)/ },
    handler(code) {
      const strokes = code
        .match(/\bnode: \[([\s\S]*?\])\s*\](?:,\s*aliases: \[[^\]]*\])?\s*\};/)?.[1]
        ?.replace(/,\s*key: "\w+"/g, "");
      // A file without strokes is another name for an icon.
      if (!strokes) return code.includes("createLucideIcon") ? this.error("An icon has an unknown form.") : undefined;
      // A path's first move counts from the corner, even if it is written as a relative one.
      const line = Array.from(strokes.matchAll(PATH), ([, steps = ""]) => steps.replace(/^m/, "M0 0m")).join("");
      const maker = JSON.stringify(path.join(import.meta.dirname, "../ui/icon.ts"));
      const parts = `${JSON.stringify(line.replace(/^M0 0m/, "m"))}, ${strokes.replace(PATH, "")}`;
      return { code: `import createIcon from ${maker}; export default createIcon(${parts});`, map: null };
    },
  },
};

type Cut = [pattern: RegExp, replacement: string];

/** Takes code that cannot run out of a library. A release in which a pattern is missing fails the build. */
function cutting(name: string, id: RegExp, cuts: Cut[]): Plugin {
  return {
    name,
    apply: "build",
    enforce: "pre",
    transform: {
      filter: { id },
      handler(source) {
        let code = source;
        for (const [pattern, replacement] of cuts) {
          if (code.search(pattern) < 0) return this.error(`The library no longer has ${pattern}.`);
          code = code.replace(pattern, replacement);
        }
        return { code, map: null };
      },
    },
  };
}

/** Its debugging log is never switched on, and its advice is for runtimes that lack what every browser has. */
export const quietSockets: Plugin = cutting("quiet-sockets", /partysocket\/dist\/ws\.js$/, [
  [/this\._debug\([^;]*\);/g, ";"],
  [/console\.error\(`[\s\S]*?`\);/g, ";"],
]);

const leftOut = (feature: string): string => `{ throw Error("The build leaves out React's ${feature}."); }`;

/** The app hydrates nothing, and has no view transition or ref to a fragment. One that is added fails with the reason. */
export const plainReact: Plugin = cutting("plain-react", /react-dom-client\.production\.js$/, [
  [/^(function startViewTransition)\([\s\S]*?^\}$/m, `$1() ${leftOut("view transitions")}`],
  [/^(function createViewTransitionInstance)\([\s\S]*?^\}$/m, `$1() ${leftOut("view transitions")}`],
  [/^function ViewTransitionPseudoElement\([\s\S]*?^\}$/m, ""],
  [/^(function FragmentInstance)\([\s\S]*?^\}$/m, `$1() ${leftOut("refs to fragments")}`],
  [/^(FragmentInstance|ViewTransitionPseudoElement)\.prototype\.\w+ = function [\s\S]*?^\};$/gm, ""],
  [/^(exports\.hydrateRoot = function )\([\s\S]*?^\};$/m, `$1() ${leftOut("hydration")};`],
  // With the flag a constant, the minifier drops the branches that it guards.
  [/\bisHydrating(?= = |\n\) \{)/g, "unreadFlag"],
  [/\bisHydrating\b/g, "false"],
]);

/** Puts each limit's number where it is used, so that the table of all of them is not loaded for the sake of a few. */
export const inlineLimits: Plugin = {
  name: "inline-limits",
  apply: "build",
  enforce: "pre",
  transform: {
    filter: { code: /import \{[^}]*\blimits\b[^}]*\} from "[./]+(protocol\/)?limits\.ts"/ },
    handler(code) {
      const values = new Map(Object.entries(limits).filter(([, value]) => typeof value === "number"));
      const inlined = code.replace(/(?<![\w.])limits\.(\w+)/g, (use, name) =>
        values.has(name) ? `(${values.get(name)})` : use,
      );
      return { code: inlined, map: null };
    },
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
