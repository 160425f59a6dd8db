import type { Command } from "commander";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Price } from "../../protocol/usage.ts";
import { type Connection, connect } from "../connection.ts";
import { priceTable } from "../descriptions/accounting.ts";
import { dollars, JSON_FLAG, type JsonFlag, notEmpty, wrongUsage } from "../flags.ts";
import { print, printJson, progress } from "../terminal.ts";

/** False is `--no-cached-input`. */
type Flags = { input?: number; cachedInput?: number | false; output?: number };

const modelName = (text: string): string => notEmpty(text).trim();

async function readPrices(edge: Connection): Promise<Price[]> {
  return (await edge.call("GET /teams/:team/prices", { team: edge.team })).prices;
}

async function list({ json }: JsonFlag): Promise<void> {
  const prices = await readPrices(await connect());
  if (json) return printJson({ prices });
  if (prices.length === 0) return progress("No model has a price yet: slipway price set MODEL --input N --output N");
  progress("Dollars for a million tokens:");
  print(priceTable(prices));
}

async function set(model: string, flags: Flags): Promise<void> {
  const edge = await connect();
  const before = await readPrices(edge);
  const earlier = before.find((price) => price.model === model);
  const { input, cachedInput, output } = { ...earlier, ...flags };
  if (input === undefined || output === undefined) {
    throw wrongUsage(`${model} has no price yet.`, "Give both --input and --output.");
  }
  const price = { model, input, cachedInput: cachedInput === false ? undefined : cachedInput, output };
  const prices = earlier ? before.with(before.indexOf(earlier), price) : [...before, price];
  await edge.call("PUT /teams/:team/prices", { team: edge.team, body: { prices } });
  print(priceTable(prices));
}

async function remove(model: string): Promise<void> {
  const edge = await connect();
  const before = await readPrices(edge);
  const prices = before.filter((price) => price.model !== model);
  if (prices.length === before.length) {
    throw new SlipwayError("not_found", `${model} has no price of its own.`, "`slipway price list` shows them.");
  }
  await edge.call("PUT /teams/:team/prices", { team: edge.team, body: { prices } });
  print(`Deleted the price of ${model}.`);
}

export function addPriceCommands(program: Command): void {
  const prices = program.command("price").description("the prices that usage and budgets are valued at");
  const onModel = (name: string): Command =>
    prices.command(name).argument("<model>", "the model, or '*' for all that are not listed", modelName);
  prices
    .command("list")
    .description("list prices")
    .option(...JSON_FLAG)
    .action(list);
  onModel("set")
    .description("set the named parts of a price, in dollars for a million tokens; past usage is valued at it too")
    .option("--input <dollars>", "of input", dollars)
    .option("--cached-input <dollars>", "of input that was cached", dollars)
    .option("--no-cached-input", "cached input costs what other input does")
    .option("--output <dollars>", "of output, reasoning included", dollars)
    .action(set);
  onModel("delete").description("delete a model's price").action(remove);
}
