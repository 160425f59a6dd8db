import fs from "node:fs";
import { z } from "zod";
import { GITHUB_DESCRIPTIONS } from "../../cli/setup/system-tools.ts";

const BLANKS = { string: "", integer: 0, number: 0, boolean: false, array: [] };

/** GitHub's published description of its REST API, for one of its products. */
export class Description {
  readonly #document;
  /** Resolving and compiling a schema takes far longer than using it. */
  readonly #resolutions = new Map();
  readonly #parsers = new Map();

  constructor(file: string) {
    this.#document = JSON.parse(fs.readFileSync(file, "utf8"));
  }

  /** Throws unless GitHub describes such a request. `route` is a method and a path with its parameters in braces. */
  checkRequest(route: string, query: URLSearchParams, body: unknown): void {
    const { parameters = [], requestBody } = this.#operation(route);
    for (const [name, value] of query) {
      const { schema } = this.#resolved(parameters).find((each) => each.in === "query" && each.name === name) ?? {};
      if (!schema) throw new Error(`${route} has no query parameter "${name}".`);
      this.#parse(schema, schema.type === "integer" ? Number(value) : value);
      if (name === "per_page" && Number(value) > 100) throw new Error("A page holds at most 100.");
    }
    if (body === undefined && !requestBody?.required) return;
    const schema = this.#resolved(requestBody.content["application/json"].schema);
    this.#parse(schema, body);
    this.#completed(schema, body);
  }

  /** The answer with every field that GitHub promises. Throws if it has one that GitHub does not describe. */
  answer(route: string, status: number, partial: unknown): unknown {
    const described = this.#resolved(this.#operation(route).responses[status]);
    // These can meet any request, and are described once for all.
    const general = [401, 403, 404, 429].includes(status) && { $ref: "#/components/schemas/basic-error" };
    const schema = this.#resolved(described?.content?.["application/json"]?.schema ?? general);
    if (!schema) throw new Error(`${route} never answers ${status}.`);
    const whole = this.#completed(schema, partial);
    this.#parse(schema, whole);
    return whole;
  }

  #operation(route: string) {
    const [method, path] = route.split(" ");
    const operation = this.#document.paths[path]?.[method.toLowerCase()];
    if (!operation) throw new Error(`GitHub has no ${route}.`);
    return operation;
  }

  #resolved(node) {
    if (typeof node !== "object" || node === null) return node;
    if (!this.#resolutions.has(node)) this.#resolutions.set(node, this.#resolve(node));
    return this.#resolutions.get(node);
  }

  #resolve(node) {
    if (Array.isArray(node)) return node.map((each) => this.#resolved(each));
    if (node.$ref)
      return this.#resolved(
        node.$ref
          .split("/")
          .slice(1)
          .reduce((parent, key) => parent[key], this.#document),
      );
    const isNoise = (key, value) =>
      ["example", "examples", "default"].includes(key) ||
      (["format", "pattern"].includes(key) && typeof value === "string");
    return Object.fromEntries(
      Object.entries(node).flatMap(([key, value]) => (isNoise(key, value) ? [] : [[key, this.#resolved(value)]])),
    );
  }

  #parse(schema, value): void {
    if (!this.#parsers.has(schema))
      this.#parsers.set(schema, z.fromJSONSchema(schema, { defaultTarget: "openapi-3.0" }));
    this.#parsers.get(schema).parse(value);
  }

  #completed(schema, value) {
    if (value === null || (value === undefined && schema.nullable)) return null;
    if (schema.allOf) {
      const parts = schema.allOf;
      const properties = Object.assign({}, ...parts.map((part) => part.properties));
      return this.#completed({ properties, required: parts.flatMap((part) => part.required ?? []) }, value);
    }
    const alternatives = schema.oneOf ?? schema.anyOf;
    if (alternatives && !schema.properties) {
      const fits = ({ properties = {} }) => Object.keys(value ?? {}).every((key) => key in properties);
      return this.#completed(alternatives.find(fits) ?? alternatives[0], value);
    }
    if (schema.type === "array" && value) return value.map((item) => this.#completed(schema.items, item));
    if (!schema.properties) return value ?? schema.enum?.[0] ?? BLANKS[schema.type] ?? {};
    const names = new Set([...(schema.required ?? []), ...Object.keys(value ?? {})]);
    return Object.fromEntries(
      [...names].map((name) => {
        if (!(name in schema.properties)) throw new Error(`GitHub describes no field "${name}" here.`);
        return [name, this.#completed(schema.properties[name], value?.[name])];
      }),
    );
  }
}

export const readDescriptions = (): Description[] => GITHUB_DESCRIPTIONS.map((file) => new Description(file));
