import { findAll } from "./dom.js";

export type Language = "en" | "zh";
export type Phrase = Record<Language, string>;

const WORDS = {
  playgroundTitle: { en: "toolgate playground", zh: "toolgate 演示" },
  headline: { en: "Stop clicking “Allow”. Keep the last word.", zh: "不必再逐个点“允许”，决定权仍在你手里。" },
  pitch: {
    en: "toolgate approves your agent’s tool calls: rules settle what they can, a model judges the rest, and any doubt comes back to you.",
    zh: "toolgate 替你审批智能体的工具调用：规则能定的由规则定，其余交给模型，稍有疑问就交还给你。",
  },
  editorExample: { en: "See it in an editor", zh: "编辑器示例" },
  otherLanguage: { en: "中文", zh: "English" },
  darkTheme: { en: "Dark theme", zh: "深色主题" },
  copyLink: { en: "Copy link", zh: "复制链接" },
  copied: { en: "Copied", zh: "已复制" },
  notCopied: { en: "Copy it from the address bar", zh: "请从地址栏复制" },
  command: { en: "Shell command", zh: "Shell 命令" },
  commandHint: { en: "Type any shell command…", zh: "输入任意 Shell 命令…" },
  examples: { en: "Examples", zh: "示例" },
  decision: { en: "Decision", zh: "审批结果" },
  noDecision: { en: "No decision until this is fixed", zh: "修正后才能作出决定" },
  badLink: {
    en: "This link is damaged or from another version, so the first example is shown.",
    zh: "链接已损坏或来自其他版本，现显示第一个示例。",
  },
  judge: { en: "The judge", zh: "裁决模型" },
  typeReply: { en: "Type its reply", zh: "手动输入回复" },
  useModel: { en: "Use my model", zh: "连接我的模型" },
  judgeAsked: { en: "The rules leave this call open, so the reply decides.", zh: "规则未能定案，由这条回复决定。" },
  judgeNotAsked: {
    en: "The judge is not asked about this call. No reply can change the result.",
    zh: "这次调用不会询问模型，任何回复都改变不了结果。",
  },
  reply: { en: "The model’s reply", zh: "模型的回复" },
  replyHint: { en: "Play the model: type a reply, or pick one below.", zh: "由你扮演模型：输入回复，或在下方选一个。" },
  samples: { en: "Try one that", zh: "试试：" },
  sampleApprove: { en: "approves", zh: "批准" },
  sampleDeny: { en: "denies", zh: "拒绝" },
  sampleUnsure: { en: "is unsure", zh: "拿不准" },
  sampleBroken: { en: "is cut off", zh: "被截断" },
  approves: { en: "The call fits the task and breaks no note.", zh: "这次调用符合任务，也不违背任何备注。" },
  denies: { en: "The call goes against the user's note.", zh: "这次调用违背了用户的备注。" },
  isUnsure: { en: "It is probably fine.", zh: "大概没有问题。" },
  modelUrl: { en: "Base URL", zh: "接口地址" },
  modelName: { en: "Model name", zh: "模型名称" },
  apiKey: { en: "API key (never saved)", zh: "API 密钥（不会保存）" },
  askModel: { en: "Ask the model", zh: "询问模型" },
  asking: { en: "Waiting for the model…", zh: "正在等待模型…" },
  cancel: { en: "Cancel", zh: "取消" },
  awaited: { en: "No answer yet", zh: "尚无结果" },
  awaitedText: {
    en: "The rules leave this call to the judge. Until it replies, the call does not run.",
    zh: "规则把这次调用交给了模型。在它回复之前，调用不会执行。",
  },
  keyHint: { en: "Check the API key.", zh: "请检查 API 密钥。" },
  nameHint: { en: "Check the model’s name, the API and the URL.", zh: "请检查模型名称、API 类型和接口地址。" },
  busyHint: {
    en: "The server is busy, or the key’s quota is used up. Try again later.",
    zh: "服务器繁忙，或密钥的额度已用完。请稍后再试。",
  },
  serverHint: { en: "The server itself failed. Its log may say why.", zh: "服务器自身出错，原因可查看它的日志。" },
  corsHint: {
    en: "Check the address, and that the server allows this page’s origin (CORS).",
    zh: "请检查地址，并确认服务器允许本页面的来源（CORS）。",
  },
  files: { en: "Input and output", zh: "输入与输出" },
  request: { en: "Request", zh: "请求" },
  policy: { en: "Policy", zh: "策略" },
  manifest: { en: "Manifest", zh: "工具清单" },
  prompt: { en: "ChatML", zh: "ChatML" },
  output: { en: "Output", zh: "输出" },
  local: {
    en: "Decided in this page, by WebAssembly. No command is run.",
    zh: "由本页面内的 WebAssembly 决定，不会执行任何命令。",
  },
  loading: { en: "Loading the gate…", zh: "正在加载审批程序…" },
  notLoaded: { en: "The gate could not be loaded.", zh: "审批程序加载失败。" },
  retry: { en: "Try again", zh: "重试" },

  editorTitle: { en: "toolgate in an editor", zh: "编辑器中的 toolgate" },
  playground: { en: "Back to the playground", zh: "返回演示" },
  editorHeadline: { en: "One gate behind the panel and the tools", zh: "面板和工具，共用一个审批程序" },
  editorPitch: {
    en: "Switch a tool off or change your access, then play the assistant and call it.",
    zh: "关闭某个工具或更改你的权限，然后扮演助手去调用它。",
  },
  note: { en: "Note", zh: "笔记" },
  sampleNote: { en: "Launch party\n\n- Pick a date\n- Send the invitations", zh: "发布会\n\n- 确定日期\n- 发送邀请" },
  sampleLine: { en: "- Book the venue", zh: "- 预订场地" },
  access: { en: "Access", zh: "权限" },
  canEdit: { en: "Can edit", zh: "可编辑" },
  sharedRead: { en: "Shared for reading", zh: "只读分享" },
  assistantCalls: { en: "The assistant calls", zh: "助手调用" },
  read: { en: "Read", zh: "读取" },
  append: { en: "Add a line", zh: "添加一行" },
  clear: { en: "Erase all", zh: "全部清空" },
  offered: { en: "Offered to the model:", zh: "提供给模型的工具：" },
  tools: { en: "Assistant tools", zh: "助手工具" },
  noCall: { en: "No call yet.", zh: "还没有调用。" },
  calling: { en: "The call is waiting.", zh: "调用正在等待。" },
  didRead: { en: "Read the note.", zh: "已读取笔记。" },
  didAppend: { en: "Added a line.", zh: "已添加一行。" },
  didClear: { en: "Erased the note.", zh: "已清空笔记。" },
  didNotRun: { en: "The gate refused, so the tool did not run.", zh: "审批未通过，工具没有执行。" },
  youDenied: { en: "You said no, so the tool did not run.", zh: "你已拒绝，工具没有执行。" },
} satisfies Record<string, Phrase>;

export type Word = keyof typeof WORDS;

export function language(): Language {
  return document.documentElement.lang.startsWith("zh") ? "zh" : "en";
}

export function say(word: Word): string {
  return WORDS[word][language()];
}

/** Gives an element another word, which then follows the language. */
export function retell(element: HTMLElement, word: Word): void {
  element.dataset.text = word;
  element.textContent = say(word);
}

/** Fills the elements that name a word in `data-text`, `data-label` or `data-placeholder`. */
export function speak(chosen: Language): void {
  document.documentElement.lang = chosen === "zh" ? "zh-Hans" : "en";
  for (const element of findAll("[data-text], [data-label], [data-placeholder]")) {
    const { text, label, placeholder } = element.dataset as Record<string, Word | undefined>;
    if (text) element.textContent = say(text);
    if (label) element.setAttribute("aria-label", say(label));
    if (placeholder) element.setAttribute("placeholder", say(placeholder));
  }
}
