export const tools = {
  "Your own tools for Codex: a JSON Schema, with an endpoint or a command behind it.":
    "你自己为 Codex 提供的工具：一份 JSON Schema，背后是一个终结点或一条命令。",
  "A task keeps the list of tools that it started with, so a new tool reaches only new tasks.":
    "任务会沿用启动时的工具列表，因此新工具只对新任务生效。",
  "There is no custom tool yet.": "还没有自定义工具。",
  "Add a tool": "添加工具",
  "Add the echo example": "添加 echo 示例",
  "No task can call it any more. Its calls stay in the log.": "任何任务都将无法再调用它。其调用记录会保留。",
  "What it does": "用途",
  "Codex reads this to decide when to call it.": "Codex 据此决定何时调用它。",
  "JSON Schema of its arguments": "参数的 JSON Schema",
  "The schema is not JSON at line {line}, column {column}.": "Schema 的第 {line} 行第 {column} 列不是有效的 JSON。",
  "The schema must be a JSON object.": "Schema 必须是一个 JSON 对象。",
  "What answers a call": "由谁响应调用",
  "HTTPS endpoint": "HTTPS 终结点",
  "Command in the sandbox": "沙箱中的命令",
  "It gets a signed POST with the arguments and an idempotency key. Codex gets its answer.":
    "它会收到带签名的 POST 请求，其中包含参数和幂等键。其响应会交给 Codex。",
  "It gets the arguments as JSON on standard input, and $SLIPWAY_IDEMPOTENCY_KEY. Codex gets its output.":
    "它从标准输入读取 JSON 格式的参数，并可使用 $SLIPWAY_IDEMPOTENCY_KEY。其输出会交给 Codex。",
  "Advanced: time limit and read-only": "高级：时限与只读",
  "Time limit in seconds": "时限（秒）",
  "A call that takes longer is cut off, and its outcome is unknown.": "超时的调用会被中断，其结果记为未知。",
  "It has no effects, so plans and read-only tasks may call it, and a call may be repeated.":
    "它没有副作用，因此计划和只读任务可以调用它，调用也可以重复。",
  "The tool is saved": "工具已保存",
  "Your endpoint verifies each call with this secret, through any Standard Webhooks library.":
    "你的终结点可借助任意 Standard Webhooks 库，用此密钥验证每次调用。",
  "From now on, calls are signed with the new secret only.": "此后的调用只用新密钥签名。",

  "Calls of custom tools": "自定义工具的调用",
  "The newest calls in the tasks that you can see.": "你可见的任务中最新的调用。",
  "All calls": "全部调用",
  "No custom tool has been called yet.": "还没有调用过自定义工具。",
  "No call is waiting to be settled.": "没有等待确认结果的调用。",
  Outcome: "结果",
  "Outcome unknown": "结果未知",
  "Idempotency key": "幂等键",
  "Result @call": "返回内容",
  "Settled by {name}": "由 {name} 确认",
  "This call may or may not have had its effect. Find out which, and settle it.":
    "此调用可能已生效，也可能没有。请查明后确认其结果。",
  "Ask the endpoint": "询问终结点",
  "It succeeded": "已成功",
  "It failed": "已失败",
  "Settle the call as succeeded?": "确认此调用已成功？",
  "Settle the call as failed?": "确认此调用已失败？",
  "If Codex asks for the same call again, it is told so, with your note, and the call is not made.":
    "如果 Codex 再次请求相同的调用，会得知此结果和你的备注，调用不会再执行。",
  "If Codex asks for the same call again, it is made.": "如果 Codex 再次请求相同的调用，调用会被执行。",
  "Note (optional)": "备注（可选）",
  Settle: "确认结果",

  "Commands that Codex runs in the sandbox at set points of a turn. Those of every scope run.":
    "Codex 在轮次的特定时刻于沙箱中运行的命令。各个范围的钩子都会运行。",
  "No hook has been added yet.": "还没有添加钩子。",
  "Add a hook": "添加钩子",
  "Add the example": "添加示例",
  "From their next turn, tasks no longer run it. The records of its runs stay.":
    "从下一轮次起，任务不再运行它。其运行记录会保留。",
  "Event @hook": "事件",
  "It gets the event as JSON on standard input. Status 2 blocks, with standard error as the reason.":
    "它从标准输入读取 JSON 格式的事件。退出状态 2 表示拦截，标准错误的内容即为原因。",
  "Advanced: matcher and time limit": "高级：匹配规则与时限",
  Matcher: "匹配规则",
  "A regular expression, such as for a tool's name. Empty matches everything.":
    "正则表达式，例如用于匹配工具名称。留空则匹配全部。",

  "From the repository and plugins": "来自仓库和插件",
  "Each runs only after an admin has trusted its hash.": "只有在管理员信任其哈希后，钩子才会运行。",
  "Hooks that Codex finds": "Codex 找到的钩子",
  "Codex finds none. A repository keeps its hooks in .codex/hooks.json.":
    "Codex 没有找到钩子。仓库的钩子保存在 .codex/hooks.json 中。",
  "This task has no hooks. Add one in the settings, or in .codex/hooks.json.":
    "此任务没有钩子。可在设置或 .codex/hooks.json 中添加。",
  "This task has code from a fork, so no hook runs in it.": "此任务包含来自派生仓库的代码，因此不运行任何钩子。",
  "Repository @hook": "仓库",
  "Plugin @hook": "插件",
  "Other @hook": "其他",
  "File @hook": "文件",
  Hash: "哈希",
  Trusted: "已信任",
  "Not trusted, so it does not run": "未受信任，不会运行",
  "It has changed, and needs trusting again": "已有改动，需要重新信任",
  "Trusted, but not listed above": "已信任，但未在上方列出",
  Trust: "信任",
  "Trust again": "重新信任",
  "Trust this hook?": "信任此钩子？",
  "From their next turn, tasks of {environment} run this at {event}.":
    "从下一轮次起，{environment} 的任务会在 {event} 时运行它。",
  "From their next turn, the team's tasks run this at {event}.": "从下一轮次起，团队的任务会在 {event} 时运行它。",
  "The hash covers the hook's definition, not the scripts that it calls. Those can change and still run.":
    "哈希只涵盖钩子的定义，不涵盖它调用的脚本。这些脚本改动后仍会运行。",
  "Withdraw trust": "撤回信任",
  "Withdraw trust in this hook?": "撤回对此钩子的信任？",
  "It was trusted for the whole team, and stops running in every environment that relies on that.":
    "它是为整个团队信任的，所有依赖此信任的环境都将不再运行它。",
  "From their next turn, this environment's tasks no longer run it.": "从下一轮次起，此环境的任务不再运行它。",
  "Only the team's owners and admins can trust a hook or withdraw that.":
    "只有团队的所有者和管理员可以信任钩子或撤回信任。",

  "Runs of hooks": "钩子运行记录",
  "From the newest tasks that you can see.": "来自你可见的最新任务。",
  "No hook has run yet.": "还没有运行过钩子。",
  "Ran the hook": "已运行钩子",
  "blocked @hook": "已拦截",
  "stopped the turn": "已停止轮次",
} as const;
