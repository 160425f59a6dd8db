import type { LanguageFn } from "lowlight";

type Grammar = [names: string, load: () => Promise<{ default: LanguageFn }>];

const GRAMMARS: Grammar[] = [
  ["bash sh shell zsh", () => import("highlight.js/lib/languages/bash")],
  ["c h", () => import("highlight.js/lib/languages/c")],
  ["cpp c++ cc hpp", () => import("highlight.js/lib/languages/cpp")],
  ["csharp cs c#", () => import("highlight.js/lib/languages/csharp")],
  ["css", () => import("highlight.js/lib/languages/css")],
  ["dart", () => import("highlight.js/lib/languages/dart")],
  ["diff patch", () => import("highlight.js/lib/languages/diff")],
  ["dockerfile docker", () => import("highlight.js/lib/languages/dockerfile")],
  ["elixir ex", () => import("highlight.js/lib/languages/elixir")],
  ["go golang", () => import("highlight.js/lib/languages/go")],
  ["graphql gql", () => import("highlight.js/lib/languages/graphql")],
  ["haskell hs", () => import("highlight.js/lib/languages/haskell")],
  ["ini toml", () => import("highlight.js/lib/languages/ini")],
  ["java", () => import("highlight.js/lib/languages/java")],
  ["javascript js jsx mjs cjs", () => import("highlight.js/lib/languages/javascript")],
  ["json jsonc json5 jsonl", () => import("highlight.js/lib/languages/json")],
  ["kotlin kt", () => import("highlight.js/lib/languages/kotlin")],
  ["latex tex", () => import("highlight.js/lib/languages/latex")],
  ["lua", () => import("highlight.js/lib/languages/lua")],
  ["makefile make", () => import("highlight.js/lib/languages/makefile")],
  ["markdown md", () => import("highlight.js/lib/languages/markdown")],
  ["nix", () => import("highlight.js/lib/languages/nix")],
  ["objectivec objc", () => import("highlight.js/lib/languages/objectivec")],
  ["perl pl", () => import("highlight.js/lib/languages/perl")],
  ["php", () => import("highlight.js/lib/languages/php")],
  ["powershell ps1", () => import("highlight.js/lib/languages/powershell")],
  ["protobuf proto", () => import("highlight.js/lib/languages/protobuf")],
  ["python py", () => import("highlight.js/lib/languages/python")],
  ["r", () => import("highlight.js/lib/languages/r")],
  ["ruby rb", () => import("highlight.js/lib/languages/ruby")],
  ["rust rs", () => import("highlight.js/lib/languages/rust")],
  ["scala", () => import("highlight.js/lib/languages/scala")],
  ["scss", () => import("highlight.js/lib/languages/scss")],
  ["sql", () => import("highlight.js/lib/languages/sql")],
  ["swift", () => import("highlight.js/lib/languages/swift")],
  ["typescript ts tsx mts", () => import("highlight.js/lib/languages/typescript")],
  ["xml html svg vue", () => import("highlight.js/lib/languages/xml")],
  ["yaml yml", () => import("highlight.js/lib/languages/yaml")],
];

/** The grammar that a fence's name stands for, if there is one. */
export async function loadGrammar(name: string): Promise<LanguageFn | undefined> {
  const [, load] = GRAMMARS.find(([names]) => names.split(" ").includes(name)) ?? [];
  return (await load?.())?.default;
}
