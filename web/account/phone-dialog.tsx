import { type ReactNode, useEffect, useState } from "react";
import { encode } from "uqr";
import { isLoopback } from "../../protocol/start-command.ts";
import { rich } from "../language/rich.tsx";
import { t } from "../language/text.ts";
import { useRead } from "../sync/queries.ts";
import { Button } from "../ui/button.tsx";
import { Caution } from "../ui/caution.tsx";
import { CopyField } from "../ui/copy-field.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { StatusText } from "../ui/status.tsx";

export const LINK_MINUTES = 5;
const LOOK_AGAIN_MS = 1500;

/** Dark on light in either theme, which is what every camera reads. */
function QrCode({ text }: { text: string }): ReactNode {
  const { size, data } = encode(text, { ecc: "M", border: 4 });
  const squares = data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : "")));
  return (
    <svg
      role="img"
      aria-label={t("QR code of the sign-in link")}
      viewBox={`0 0 ${size} ${size}`}
      shapeRendering="crispEdges"
      className="mx-auto size-56 shrink-0 rounded-lg border"
    >
      <rect width={size} height={size} fill="#fff" />
      <path d={squares.join("")} fill="#000" />
    </svg>
  );
}

function Offer({ url }: { url: string }): ReactNode {
  return (
    <>
      {isLoopback(url) ? (
        <Caution>
          {rich("This address works only on this computer. For a phone, start Slipway with {option}.", {
            option: <code className="whitespace-nowrap">--host 0.0.0.0</code>,
          })}
        </Caution>
      ) : (
        <p>{t("Point your phone's camera at the code, or open the link on any other device.")}</p>
      )}
      <QrCode text={url} />
      <CopyField label={t("Sign-in link")} value={url} />
      <p className="text-xs text-soft">
        {t("It signs in once, as you, within {minutes} minutes. Show it to nobody else.", { minutes: LINK_MINUTES })}
      </p>
    </>
  );
}

export function PhoneDialog({ url, onRenew, onClose }: { url: string; onRenew(): void; onClose(): void }): ReactNode {
  const { data, refetch } = useRead("GET /account/credentials", {});
  const [known] = useState(data?.credentials);
  const [isExpired, setExpired] = useState(false);
  const arrived =
    known && data?.credentials.find(({ id, kind }) => kind === "session" && !known.some((old) => old.id === id));
  const isWaiting = !arrived && !isExpired;

  useEffect(() => {
    if (!isWaiting) return undefined;
    const looking = setInterval(() => refetch({ cancelRefetch: false }), LOOK_AGAIN_MS);
    // Counted here, since this device's clock may differ from the edge's.
    const expiring = setTimeout(() => setExpired(true), LINK_MINUTES * 60_000);
    return () => {
      clearInterval(looking);
      clearTimeout(expiring);
    };
  }, [isWaiting, refetch]);

  return (
    <Dialog title={t("Sign in on your phone")} onClose={onClose}>
      {isWaiting && <Offer url={url} />}
      <p role="status" className="flex empty:-mt-3">
        {arrived && <StatusText tone="good" label={t("{name} has signed in.", { name: arrived.name })} />}
        {!arrived && isExpired && <StatusText tone="stopped" label={t("The code has expired.")} />}
      </p>
      <div className="flex justify-end gap-2">
        {isExpired && <Button onClick={onRenew}>{t("Make a new one")}</Button>}
        <Button look={arrived ? "primary" : "plain"} onClick={onClose}>
          {arrived ? t("Done") : t("Close")}
        </Button>
      </div>
    </Dialog>
  );
}
