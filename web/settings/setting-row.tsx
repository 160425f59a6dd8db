import type { ReactNode } from "react";

type SettingRowProps = { title: string; description: string; control: ReactNode; children?: ReactNode };

export function SettingRow({ title, description, control, children }: SettingRowProps): ReactNode {
  return (
    <div className="flex flex-col gap-3 p-4">
      <div className="flex flex-wrap items-center gap-3">
        <div className="min-w-0 flex-1 basis-44 wrap-anywhere">
          <h3 className="font-medium">{title}</h3>
          <p className="text-soft">{description}</p>
        </div>
        {control}
      </div>
      {children}
    </div>
  );
}
