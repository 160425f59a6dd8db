import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type { Plugin, Rolldown } from "vite";
import { chinese, problems } from "../language/zh/catalogue.ts";

const WEB = path.dirname(import.meta.dirname);
const TRANSLATIONS = new Map<string, string>(Object.entries(chinese));

/** A text that stands right in its call. */
const CALL = /\b(t|rich)\(\s*("(?:[^"\\]|\\.)*"|'[^'\\]*')/g;
const TRANSLATES = /\bt\b[^;]* from "[./]+\/language\/text\.ts"/;
const CATALOGUE = 'await import("./zh/catalogue.ts")';
const MARK = /\bTEXT_[0-9a-f]{16}\b/g;
const SCRIPT = /(["`])(\.\/|assets\/)([\w.-]+\.js)\1/g;

type Wordings = { en: string; zh: string };

/** The name of a file's Chinese copy. */
export function inChinese(file: string): string {
  return file.replace(/[^/]+$/, "zh-$&");
}

/** The texts that may reach `t` through a variable, and so must be looked up while the page runs. */
function looseTexts(code: string): Record<string, string> {
  const rest = code.replace(CALL, "");
  const isLoose = (text: string): boolean => rest.includes(JSON.stringify(text)) || rest.includes(`'${text}'`);
  return Object.fromEntries([...TRANSLATIONS].filter(([text]) => isLoose(text)));
}

/** The code that does not call `t` itself, and so cannot bring its translations along. */
function untranslatingCode(): string {
  return (
    fs
      .globSync(["**/*.{ts,tsx}", "../protocol/*.ts"], { cwd: WEB, exclude: ["language/zh/**", "**/*.test.ts"] })
      // Its reasons are the edge's. The Configuration page words them itself, and loads them only when it opens.
      .filter((file) => !file.endsWith("protocol/config-locks.ts"))
      .map((file) => fs.readFileSync(path.join(WEB, file), "utf8"))
      // A file of schemas is never part of the app.
      .filter((code) => !TRANSLATES.test(code) && !code.includes('from "zod"'))
      .join("\n")
  );
}

function isBoot({ moduleIds }: Rolldown.OutputChunk): boolean {
  return moduleIds.includes(`${WEB}/boot.ts`);
}

/** The files that hold a text, and those that lead to one of them. */
function filesToCopy(chunks: Rolldown.OutputChunk[]): Set<string> {
  const files = new Set(chunks.filter(({ code }) => code.match(MARK)).map(({ fileName }) => fileName));
  for (const file of files) {
    for (const chunk of chunks) {
      if (!isBoot(chunk) && [...chunk.imports, ...chunk.dynamicImports].includes(file)) files.add(chunk.fileName);
    }
  }
  return files;
}

/**
 * Writes the app's code once in each language, so that a reader loads neither the other language nor the texts of
 * screens that stay closed. Both share the entry, which picks one, and the libraries that have files of their own.
 */
export function languages(): Plugin {
  const marks = new Map<string, Wordings>();

  /** A name that the minifier leaves alone. It changes with either wording, and so does the name of its file. */
  function mark(wordings: Wordings): string {
    const name = `TEXT_${createHash("sha256").update(JSON.stringify(wordings)).digest("hex").slice(0, 16)}`;
    marks.set(name, wordings);
    return name;
  }

  function markCall(call: string, callee: string, literal: string): string {
    const text: string = literal.startsWith("'") ? literal.slice(1, -1) : JSON.parse(literal);
    const translation = TRANSLATIONS.get(text);
    if (translation === undefined) return call;
    return `${callee}(${mark({ en: JSON.stringify(text), zh: JSON.stringify(translation) })}`;
  }

  const markTable = (table: object): string => mark({ en: "void 0", zh: JSON.stringify(table) });

  function markModule(code: string): string {
    const marked = code
      .replace(CALL, markCall)
      .replace(CATALOGUE, () => markTable({ chinese: looseTexts(untranslatingCode()), problems }));
    const loose = TRANSLATES.test(code) ? looseTexts(code) : {};
    if (Object.keys(loose).length === 0) return marked;
    return `import { learn } from ${JSON.stringify(`${WEB}/language/text.ts`)}; learn(${markTable(loose)}); ${marked}`;
  }

  const worded = (code: string, language: keyof Wordings): string =>
    code.replace(MARK, (name) => marks.get(name)?.[language] ?? name);

  return {
    name: "languages",
    apply: "build",
    enforce: "pre",
    transform(code, id) {
      if (!id.startsWith(`${WEB}/`) || !/\.tsx?$/.test(id)) return undefined;
      return { code: markModule(code), map: null };
    },
    generateBundle: {
      // After Vite has written the lists of files to preload.
      order: "post",
      handler(_options, bundle) {
        const chunks = Object.values(bundle).filter((output) => output.type === "chunk");
        const copied = filesToCopy(chunks);
        const redirected = (code: string, choose: (wordings: Wordings) => string): string =>
          code.replace(SCRIPT, (en, _quote, folder, name) =>
            copied.has(`assets/${name}`) ? choose({ en, zh: JSON.stringify(inChinese(folder + name)) }) : en,
          );
        for (const chunk of chunks) {
          if (isBoot(chunk)) {
            if (copied.has(chunk.fileName)) this.error("The entry serves both languages, so it can hold no text.");
            chunk.code = redirected(chunk.code, ({ en, zh }) => `document.documentElement.lang=="zh-CN"?${zh}:${en}`);
          } else if (copied.has(chunk.fileName)) {
            const source = redirected(worded(chunk.code, "zh"), ({ zh }) => zh);
            this.emitFile({ type: "asset", fileName: inChinese(chunk.fileName), source });
            chunk.code = worded(chunk.code, "en");
          }
        }
      },
    },
  };
}
