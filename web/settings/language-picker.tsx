import { Languages } from "lucide-react";
import type { ReactNode } from "react";
import { type Language, languageChoice } from "../language/language.ts";
import { t } from "../language/text.ts";
import { useStore } from "../sync/store.ts";
import { offline } from "../sync/team.ts";
import { Select } from "../ui/field.tsx";

/** Each language under its own name, so that a person who cannot read the page still finds theirs. */
const CHOICES: { value: Language | "system"; name: string; lang?: Language }[] = [
  { value: "system", name: t("System") },
  { value: "en", name: "English", lang: "en" },
  { value: "zh-CN", name: "简体中文", lang: "zh-CN" },
];

function choose(index: number): void {
  languageChoice.set({ language: CHOICES[index]?.value ?? "system" });
  location.reload();
}

export function LanguagePicker(): ReactNode {
  // The app in another language has to be fetched.
  const isOffline = useStore(offline);
  return (
    <span className="flex rounded-md border border-edge shadow-card">
      <Select
        icon={Languages}
        aria-label={t("Language")}
        disabled={isOffline}
        defaultValue={languageChoice.get().language}
        onChange={(event) => choose(event.target.selectedIndex)}
      >
        {CHOICES.map(({ value, name, lang }) => (
          <option key={value} value={value} lang={lang}>
            {name}
          </option>
        ))}
      </Select>
    </span>
  );
}
