import { IMAGE_SKILL } from "../../protocol/outfit.ts";
import { guest } from "../sandbox/description.ts";

export const IMAGE_SKILL_TEXT = `---
name: ${IMAGE_SKILL.name}
description: ${JSON.stringify(IMAGE_SKILL.description)}
---

# Making an image

Run this once for each image, with the description on standard input:

\`\`\`sh
bash ${guest.scripts}/generate-image.sh /tmp/picture.png <<'PROMPT'
A lighthouse at dusk, flat illustration, no text
PROMPT
\`\`\`

- Describe the subject, the style, the composition and any exact text. It cannot edit an existing image.
- The team has chosen the model, the size and the quality. Only if the person asks for others, add
  \`--size 1536x1024\` or \`--quality low|medium|high\` after the file's name.
- It can take a few minutes, so wait for the command to end. Each image costs money: make only those that were asked for.
- The person sees the image in the conversation by themselves. Save it into the repository only if the work needs it there.
- It needs no key, but it connects to 127.0.0.1. If your sandbox has no network, ask to run it outside.
- If it fails, it prints the reason. Tell the person, and do not try to get round a refusal.
`;
