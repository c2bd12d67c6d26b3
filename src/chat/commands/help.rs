//! `/help`, and the table of commands behind it.

use console::style;

use crate::chat::Chat;
use crate::records::Text;

/// What to type or press, and its purpose in English and in Chinese.
type Row = (&'static str, &'static str, &'static str);

pub const COMMANDS: &[Row] = &[
    ("/model [ID]", "show or switch the main model", "查看或切换主模型"),
    ("/agents", "list the subagents that it can call", "列出它能调用的子代理"),
    ("/images", "list this conversation's images", "列出本次对话的图片"),
    ("/show N", "draw an image", "显示一张图片"),
    ("/drop N", "leave an image out of later requests", "之后的请求不再带上这张图片"),
    ("/restore N", "send it again from now on", "重新带上这张图片"),
    ("/report", "show all that vision last reported", "显示 vision 最近一次报告的全文"),
    ("/reasoning", "show or hide a model's reasoning", "显示或隐藏模型的思考过程"),
    (
        "/copy [code]",
        "copy the last answer, or its last code block",
        "复制上一个回答，或其中最后一段代码",
    ),
    ("/retry", "ask the last question again", "重新提出上一个问题"),
    ("/undo", "take back the last question and its answer", "撤回上一个问题及其回答"),
    ("/edit", "write the message in your editor", "在编辑器里写消息"),
    ("/usage", "show the tokens used", "显示 token 用量"),
    ("/compact", "summarise earlier turns to free the context", "总结较早的对话，腾出上下文"),
    ("/new", "start a new conversation", "开始新的对话"),
    (
        "/resume [ID]",
        "list the conversations here, or switch to one",
        "列出此目录的对话，或切换到其中一个",
    ),
    ("/help", "show this", "显示本帮助"),
    ("/exit", "leave; the draft is kept", "退出，草稿会保留"),
];
const KEYS: &[Row] = &[
    ("Ctrl+V, Alt+V", "paste the clipboard's image, or its text", "粘贴剪贴板里的图片或文字"),
    ("Alt+Enter", "start a new line, as does \\ before Enter", "换行，也可以在 Enter 前输入 \\"),
    ("Tab", "complete a command or a path; attach an image file", "补全命令或路径；附上图片文件"),
    ("Up, Ctrl+R", "recall earlier input", "找回之前的输入"),
    ("Ctrl+G", "go on in your editor", "在编辑器里继续写"),
    ("Esc", "stop the answer", "停止回答"),
    ("Ctrl+C", "set the draft aside to type a command", "暂存草稿，以便输入命令"),
    ("Ctrl+D", "leave; the draft is kept", "退出，草稿会保留"),
];

impl Chat<'_> {
    pub(super) fn help(&self) {
        let line = |&(what, english, chinese): &Row| {
            let purpose = Text::from((english, chinese));
            format!("{} {}\n", style(format!("{what:<14}")).bold(), purpose.localized())
        };
        let [commands, keys] =
            [COMMANDS, KEYS].map(|rows| rows.iter().map(line).collect::<String>());
        self.screen.print(&format!("{commands}\n{keys}"));
        self.screen.aside((
            "Drop an image file on the prompt to attach it.",
            "把图片文件拖到输入行即可附上。",
        ));
    }
}
