import type { Command } from "commander";

export function addAppCommands(_program: Command): void {}
