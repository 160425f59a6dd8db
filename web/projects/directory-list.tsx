import { ArrowDown, ArrowUp, Plus, X } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { flushSync } from "react-dom";
import { limits } from "../../protocol/limits.ts";
import { t } from "../language/text.ts";
import { randomKey } from "../sync/client.ts";
import { Button } from "../ui/button.tsx";
import { Input } from "../ui/field.tsx";
import { Badge } from "../ui/status.tsx";

/** The key keeps a field, and the focus in it, with its path when the order changes. */
export type Directory = { key: string; path: string };

export function newDirectory(path: string): Directory {
  return { key: randomKey(), path };
}

type Props = { directories: Directory[]; onChange(directories: Directory[]): void };

/** A project's working directories, in their order. */
export function DirectoryList({ directories, onChange }: Props): ReactNode {
  const box = useRef<HTMLFieldSetElement>(null);
  const adder = useRef<HTMLButtonElement>(null);
  const most = limits.projectDirectories;

  function add(): void {
    flushSync(() => onChange([...directories, newDirectory("")]));
    box.current?.querySelectorAll("input")[directories.length]?.focus();
  }

  function remove(directory: Directory): void {
    adder.current?.focus();
    onChange(directories.filter((other) => other !== directory));
  }

  function move(directory: Directory, to: number): void {
    const others = directories.filter((other) => other !== directory);
    onChange([...others.slice(0, to), directory, ...others.slice(to)]);
  }

  function type(directory: Directory, path: string): void {
    onChange(directories.map((other) => (other === directory ? { ...other, path } : other)));
  }

  return (
    <fieldset ref={box} className="flex min-w-0 flex-col gap-1.5">
      <legend className="font-medium">{t("Working directories")}</legend>
      <p className="text-xs text-soft">
        {t("Relative to the repository. New tasks work in the first, or in the repository if there is none.")}
      </p>
      {directories.map((directory, index) => {
        const number = index + 1;
        return (
          <div key={directory.key} className="flex items-center">
            <div className="relative mr-1 flex min-w-0 flex-1 items-center">
              <Input
                aria-label={t("Directory {number}", { number })}
                placeholder="apps/web"
                className={`font-mono text-xs ${index === 0 ? "pr-16" : ""}`}
                value={directory.path}
                onChange={(event) => type(directory, event.target.value)}
              />
              <span className="pointer-events-none absolute right-2 flex">
                {index === 0 && <Badge>{t("Default")}</Badge>}
              </span>
            </div>
            <Button
              look="quiet"
              icon={ArrowUp}
              label={t("Move directory {number} up", { number })}
              refusal={index === 0 ? t("It is the first.") : undefined}
              onClick={() => move(directory, index - 1)}
            />
            <Button
              look="quiet"
              icon={ArrowDown}
              label={t("Move directory {number} down", { number })}
              refusal={number === directories.length ? t("It is the last.") : undefined}
              onClick={() => move(directory, index + 1)}
            />
            <Button
              look="quiet"
              icon={X}
              label={t("Remove directory {number}", { number })}
              onClick={() => remove(directory)}
            />
          </div>
        );
      })}
      <Button
        ref={adder}
        icon={Plus}
        refusal={directories.length < most ? undefined : t("A project has at most {most} directories.", { most })}
        className="self-start"
        onClick={add}
      >
        {t("Add a directory")}
      </Button>
    </fieldset>
  );
}
