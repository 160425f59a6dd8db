import type { ReactNode } from "react";
import { useWorkRefusal } from "../together/rights.ts";
import { ValuesSection } from "./values-section.tsx";

export default function SecretsSettings(): ReactNode {
  const readOnly = useWorkRefusal();
  return (
    <>
      <ValuesSection scope="team" />
      {!readOnly && <ValuesSection scope="personal" />}
    </>
  );
}
