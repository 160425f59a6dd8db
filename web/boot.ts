// All that index.html loads by itself. The build has the rest in each language, and this decides which of them comes.
import { language } from "./language/language.ts";
import { listenEarly } from "./phone/early.ts";
import "./styles.css";

document.documentElement.lang = language;
listenEarly();
void import("./main.tsx");
