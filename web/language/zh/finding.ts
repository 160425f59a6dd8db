export const finding = {
  Archived: "已归档",
  "In the title": "标题中",
  "In a person's message": "用户消息中",
  "In a message from Codex": "Codex 的消息中",
} as const;
