import { type KeyboardEvent, type ReactNode, useEffect, useId, useState } from "react";
import type { FileMatches } from "../../protocol/files.ts";
import { limits } from "../../protocol/limits.ts";
import { t } from "../language/text.ts";
import { useSettled } from "../search/use-search.ts";
import { useRead } from "../sync/queries.ts";
import { Input } from "../ui/field.tsx";
import { isPlainKey } from "../ui/keys.ts";
import { matchedLetters } from "../ui/matched-letters.tsx";
import type { Disk } from "./disk.ts";
import { iconOf } from "./file-icon.ts";
import { nameOf, parentOf } from "./paths.ts";
import type { Entry } from "./tree-rows.ts";
import { Waiting } from "./waiting.tsx";

type Match = FileMatches["matches"][number];

function MatchLabel({ match }: { match: Match }): ReactNode {
  const Icon = iconOf(match);
  const { path, indices } = match;
  const name = [...nameOf(path)];
  return (
    <>
      <Icon className="text-soft" />
      <bdi className="max-w-[calc(100%-1.5rem)] shrink-0 truncate">
        {matchedLetters(name, indices, [...path].length - name.length)}
      </bdi>
      <bdi className="truncate text-xs text-soft">{matchedLetters([...parentOf(path)], indices)}</bdi>
    </>
  );
}

type FileSearchProps = {
  disk: Disk;
  awake: boolean;
  onChoose(entry: Entry): void;
  /** Beside the box. */
  menu: ReactNode;
  /** Shown while the box is empty. */
  children: ReactNode;
};

export function FileSearch({ disk, awake, onChoose, menu, children }: FileSearchProps): ReactNode {
  const id = useId();
  const [typed, setTyped] = useState("");
  const [index, setIndex] = useState(0);
  /** Enter was pressed before the matches for the last letters had arrived. */
  const [isDecided, setDecided] = useState(false);
  const words = typed.trim();
  const query = useSettled(words);
  const search = useRead(
    "GET /teams/:team/tasks/:task/files/search",
    { ...disk, query: { query } },
    { enabled: query !== "", keepsPrevious: true },
  );
  const matches = (words !== "" && search.data?.matches) || [];

  useEffect(() => {
    document.getElementById(`${id}-${index}`)?.scrollIntoView({ block: "nearest" });
  }, [id, index]);
  useEffect(() => {
    if (!isDecided || query !== words || search.isFetching) return;
    setDecided(false);
    choose(matches[index]);
  });

  function type(text: string): void {
    setTyped(text);
    setIndex(0);
    setDecided(false);
  }

  function choose(match: Match | undefined): void {
    if (!match) return;
    type("");
    onChoose(match);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (typed === "") return;
    if (isPlainKey(event, "ArrowDown")) setIndex(index + 1 < matches.length ? index + 1 : 0);
    else if (isPlainKey(event, "ArrowUp")) setIndex(Math.max((index || matches.length) - 1, 0));
    else if (isPlainKey(event, "Enter")) setDecided(true);
    else if (isPlainKey(event, "Escape")) type("");
    else return;
    event.preventDefault();
  }

  function results(): ReactNode {
    if (!search.data) return <Waiting awake={awake} query={search} />;
    if (matches.length === 0) {
      return (
        <p role="status" className="p-4 text-center text-soft">
          {t("No file matches.")}
        </p>
      );
    }
    return (
      <div id={id} role="listbox" aria-label={t("Matching files")} className="min-h-0 overflow-y-auto px-1.5 pb-1.5">
        {matches.map((match, at) => (
          // biome-ignore lint/a11y: the box holds the focus and takes the keys
          <div
            key={match.path}
            id={`${id}-${at}`}
            role="option"
            aria-selected={at === index}
            title={match.path}
            className="flex h-7 cursor-pointer items-center gap-1.5 rounded-md px-1.5 hover:bg-hover aria-selected:bg-selected touch:h-control"
            onClick={() => choose(match)}
          >
            <MatchLabel match={match} />
          </div>
        ))}
      </div>
    );
  }

  const isListing = matches.length > 0;
  return (
    <>
      <div className="flex shrink-0 items-center gap-1 p-1.5">
        <Input
          role="combobox"
          aria-label={t("Search files")}
          aria-expanded={isListing}
          aria-controls={isListing ? id : undefined}
          aria-activedescendant={isListing ? `${id}-${index}` : undefined}
          placeholder={t("Search files")}
          enterKeyHint="go"
          maxLength={limits.searchCharacters}
          value={typed}
          onChange={(event) => type(event.target.value)}
          onKeyDown={onKeyDown}
        />
        {menu}
      </div>
      {words === "" ? children : results()}
    </>
  );
}
