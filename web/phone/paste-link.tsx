import { type ReactNode, useState } from "react";
import { t } from "../language/text.ts";
import { signInHere } from "../session/teams.ts";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";

/** An installed app has no address bar, and on iOS a link that is tapped elsewhere opens in Safari. */
export function PasteLink(): ReactNode {
  const [link, setLink] = useState("");
  const code = /#(\w+)$/.exec(link.trim())?.[1];
  const refusal = code ? undefined : t("Paste the whole link first.");
  return (
    <div className="text-left">
      <Form onSubmit={() => code && location.assign(link.includes("/join#") ? `/join#${code}` : signInHere(code))}>
        <Field
          label={t("Paste a sign-in link")}
          inputMode="url"
          value={link}
          onValue={setLink}
          hint={link && refusal}
        />
        <Button type="submit" look="primary" refusal={refusal}>
          {t("Sign in")}
        </Button>
      </Form>
    </div>
  );
}
