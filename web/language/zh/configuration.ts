export const configuration = {
  "Personal @scope": "个人",
  "Belongs to": "归属",
  "Only an admin can change this.": "只有管理员可以更改此项。",
  Configuration: "配置",
  Skills: "技能",
  "MCP servers": "MCP 服务器",
  Plugins: "插件",
  Apps: "应用",
  "Custom tools": "自定义工具",
  Hooks: "钩子",
  Diagnostics: "诊断",
};
