import { findAll } from "./dom.js";

export type Language = "en" | "zh";
export type Phrase = Record<Language, string>;

const WORDS = {
  playgroundTitle: { en: "toolgate playground", zh: "toolgate 演示" },
  headline: { en: "Stop clicking “Allow”. Keep the last word.", zh: "不必再逐个点“允许”，决定权仍在你手里。" },
  pitch: {
    en: "Tell toolgate what you want in plain words, and it approves your agent’s tool calls for you.",
    zh: "用平常的话告诉 toolgate 你的要求，它就替你审批智能体的工具调用。",
  },
  editorExample: { en: "See it in an editor", zh: "编辑器示例" },
  otherLanguage: { en: "中文", zh: "English" },
  darkTheme: { en: "Dark theme", zh: "深色主题" },
  copyLink: { en: "Copy link", zh: "复制链接" },
  copied: { en: "Copied", zh: "已复制" },
  notCopied: { en: "Copy it from the address bar", zh: "请从地址栏复制" },
  yourNote: { en: "Your note", zh: "你的备注" },
  noteHint: { en: "Write what the agent may or may not do…", zh: "写下智能体可以或不可以做什么…" },
  command: { en: "The agent’s command", zh: "智能体的命令" },
  commandHint: { en: "Type any shell command…", zh: "输入任意 Shell 命令…" },
  otherToolHint: { en: "None in this request", zh: "此请求不含命令" },
  reset: { en: "Reset the example", zh: "恢复示例" },
  undoReset: { en: "Undo the reset", zh: "撤销恢复" },
  behind: { en: "Behind the decision", zh: "决定的依据" },
  examples: { en: "Examples", zh: "示例" },
  noDecision: { en: "No decision until this is fixed", zh: "修正后才能作出决定" },
  badLink: {
    en: "This link is damaged or from another version, so the first example is shown.",
    zh: "链接已损坏或来自其他版本，现显示第一个示例。",
  },
  judge: { en: "The judge", zh: "评审模型" },
  typeReply: { en: "Type its reply", zh: "手动输入回复" },
  useModel: { en: "Use my model", zh: "连接我的模型" },
  judgeAsked: { en: "The rules leave this call open, so the reply decides.", zh: "规则未能定案，由这条回复决定。" },
  judgeNotAsked: {
    en: "The judge is not asked about this call. No reply can change the result.",
    zh: "这次调用不会询问评审模型，任何回复都改变不了结果。",
  },
  staleReply: {
    en: "The reply in the box was given for another call, so it does not count.",
    zh: "框中的回复针对的是另一次调用，因此不算数。",
  },
  reuse: { en: "Give this reply again", zh: "再次使用这条回复" },
  reply: { en: "The judge’s reply", zh: "评审模型的回复" },
  replyHint: {
    en: "Play the judge: type a reply, or pick one below.",
    zh: "由你扮演评审模型：输入回复，或在下方选一个。",
  },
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
    en: "The call waits for the judge, which you can play below. With no judge, toolgate asks you.",
    zh: "调用正在等待评审模型，你可以在下方扮演它。没有评审模型时，toolgate 会来问你。",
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
  editorHeadline: { en: "Your notes, your switches, one gate", zh: "备注和开关，由你做主" },
  editorPitch: {
    en: "Write a note such as “Never touch my Diary page”, or switch a tool off. Then play the assistant.",
    zh: "写一条备注，比如“不要动我的日记页面”，或关闭某个工具，然后扮演助手去调用它。",
  },
  page: { en: "Page", zh: "页面" },
  pageText: { en: "The page’s text", zh: "页面内容" },
  party: { en: "Launch party", zh: "发布会" },
  partyText: { en: "- Pick a date\n- Send the invitations", zh: "- 确定日期\n- 发送邀请" },
  diary: { en: "Diary", zh: "日记" },
  diaryText: { en: "Monday. I have told nobody about the offer.", zh: "周一。那份录用通知，我还没告诉任何人。" },
  notes: { en: "Your notes to the gate", zh: "你的备注" },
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
  didRead: { en: "Read the page.", zh: "已读取页面。" },
  didAppend: { en: "Added a line.", zh: "已添加一行。" },
  didClear: { en: "Erased the page.", zh: "已清空页面。" },
  didNotRun: { en: "The gate refused, so the tool did not run.", zh: "审批未通过，工具没有执行。" },
  youDenied: { en: "You said no, so the tool did not run.", zh: "你已拒绝，工具没有执行。" },
} satisfies Record<string, Phrase>;

export type Word = keyof typeof WORDS;

export function language(): Language {
  return document.documentElement.lang.startsWith("zh") ? "zh" : "en";
}

export function say(word: Word, spoken = language()): string {
  return WORDS[word][spoken];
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
