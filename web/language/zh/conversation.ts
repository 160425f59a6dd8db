export const conversation = {
  "The browser did not allow the copy.": "浏览器不允许复制。",
  "Try once more.": "请再试一次。",
  "Copy a link": "复制链接",
  "Copied the link": "已复制链接",
  "Copy the working directory": "复制工作目录",
  "Copied the working directory": "已复制工作目录",
  "Copy as Markdown": "复制为 Markdown",
  "Copied the task as Markdown": "已将任务复制为 Markdown",
  "Export as Markdown": "导出为 Markdown",
  "Exported the task": "已导出任务",
} as const;
