import { findAll } from "./dom.js";

export type Language = "en" | "zh";
export type Phrase = Record<Language, string>;

const WORDS = {
  headline: { en: "Stop clicking “Allow”. Keep the last word.", zh: "不必再逐个点“允许”，决定权仍在你手里。" },
  pitch: {
    en: "toolgate approves your agent’s tool calls: rules settle what they can, a model judges the rest, and any doubt comes back to you.",
    zh: "toolgate 替你审批智能体的工具调用：规则能定的由规则定，其余交给模型，稍有疑问就交还给你。",
  },
  editorExample: { en: "See it in an editor", zh: "编辑器示例（英文）" },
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
  modelUrl: { en: "Base URL", zh: "接口地址" },
  modelName: { en: "Model name", zh: "模型名称" },
  apiKey: { en: "API key (never saved)", zh: "API 密钥（不会保存）" },
  askModel: { en: "Ask the model", zh: "询问模型" },
  asking: { en: "Waiting for the model…", zh: "正在等待模型…" },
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
} satisfies Record<string, Phrase>;

export type Word = keyof typeof WORDS;

export function language(): Language {
  return document.documentElement.lang.startsWith("zh") ? "zh" : "en";
}

export function say(word: Word): string {
  return WORDS[word][language()];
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
