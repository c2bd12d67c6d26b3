//! Every place of a request where an image can stand.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::question::{Context, Speaker};
use super::{Annex, ComputerCall, Content, Form, Found, Scan, Site, output, part};
use crate::proxy::json::Node;
use crate::records::Dialect;

/// Real nesting is a document in a tool result. The bound protects the stack.
const MAX_DEPTH: u8 = 8;

pub struct Walk<'a, 's> {
    dialect: Dialect,
    scan: &'s mut Scan,
    context: Context<'a>,
    /// The images before this index have had a reply, or belong to another request of a batch.
    answered: usize,
    /// The names of the request's computer-use tools, and the ids of calls to them.
    screen_tools: HashSet<String>,
    screen_calls: HashSet<String>,
    computer_calls: HashMap<String, ComputerCall>,
    /// In Chat, the annex that the current run of tool messages shares.
    run_annex: Option<usize>,
    /// The first of the images that the user has sent without a word since the last reply.
    unasked: Option<usize>,
}

/// What holds the content that is being walked.
#[derive(Clone, Copy, Default)]
struct Holder {
    is_tool: bool,
    is_screen: bool,
    /// The result of a tool that the server runs, beside which no image may be put.
    is_closed: bool,
    depth: u8,
}

impl<'a, 's> Walk<'a, 's> {
    pub fn new(dialect: Dialect, scan: &'s mut Scan) -> Self {
        Self {
            dialect,
            answered: scan.images.len(),
            scan,
            context: Context::default(),
            screen_tools: HashSet::new(),
            screen_calls: HashSet::new(),
            computer_calls: HashMap::new(),
            run_annex: None,
            unasked: None,
        }
    }

    pub fn request(mut self, request: Node<'a>) {
        let tools = request.list("tools").filter(|tool| is_screen_toolset(&tool.string("type")));
        self.screen_tools = tools.map(|tool| tool.string("name").into()).collect();

        let variables = request.get("prompt").and_then(|prompt| prompt.get("variables"));
        for (_, value) in variables.into_iter().flat_map(Node::fields) {
            self.image_part(value, Holder::default(), false);
        }
        // The tools' results that came last, which some clients follow with their images.
        let mut tool_run: Option<Holder> = None;
        let list = if self.dialect == Dialect::Responses { "input" } else { "messages" };
        for entry in request.list(list) {
            if let Some((call, content)) = tool_result(entry) {
                let mut holder = self.result_of(&call, Holder::default());
                self.unasked = None;
                self.content(content, holder);
                holder.is_screen |= tool_run.is_some_and(|run| run.is_screen);
                tool_run = Some(holder);
            } else {
                self.run_annex = None;
                match (&*entry.string("role"), tool_run.take()) {
                    ("", _) => self.item(entry),
                    (role, tool_run) => self.message(role, entry, tool_run),
                }
            }
            if let Some(annex) = self.run_annex {
                self.scan.annexes[annex] = Annex::Message(entry.span().end);
            }
        }
    }

    fn message(&mut self, role: &str, message: Node<'a>, tool_run: Option<Holder>) {
        if role == "assistant" {
            self.reply();
            for call in message.list("tool_calls") {
                self.call(call.get("function").unwrap_or(call), &call.string("id"));
            }
        }
        let Some(content) = message.get("content") else { return };
        // Results come first. Text that joins their message later must not change their question.
        let results = content.items().take_while(|block| block.string("type") == "tool_result");
        let results = results.map(|result| self.block(result, Holder::default())).count();
        match role {
            "assistant" => self.context.hear(Speaker::Assistant, content),
            "user" if tool_run.is_some() => self.context.hear(Speaker::UserAfterTool, content),
            "user" => self.context.hear(Speaker::User, content),
            _ => {}
        }
        let holder = Holder { is_tool: false, ..tool_run.unwrap_or_default() };
        let first = self.scan.images.len();
        content.items().skip(results).for_each(|block| self.block(block, holder));
        if results > 0 {
            self.unasked = None;
        } else if role == "user" && tool_run.is_none() {
            self.ask_about_lone_images(first);
        }
    }

    /// Images that came without a word are about what the user says next, if that is before a
    /// reply. Those from `first` on are the current message's.
    fn ask_about_lone_images(&mut self, first: usize) {
        if self.unasked.is_none() && first == self.scan.images.len() {
            return;
        }
        if !self.context.awaits_reply() {
            self.unasked.get_or_insert(first);
        } else if let Some(unasked) = self.unasked.take() {
            for image in &mut self.scan.images[unasked..first] {
                image.question = self.context.question();
                image.earlier_questions = self.context.earlier_questions(0);
            }
        }
    }

    /// An item of Responses that is not a message.
    fn item(&mut self, item: Node<'a>) {
        let id = item.string("call_id");
        match &*item.string("type") {
            "function_call" | "custom_tool_call" => {
                self.reply();
                self.call(item, &id);
            }
            "computer_call" => {
                self.reply();
                let action =
                    item.get("actions").or(item.get("action")).map_or(&b"{}"[..], Node::raw);
                let action = String::from_utf8_lossy(action).into();
                let call = ComputerCall { span: item.span(), id: id.to_string(), action };
                self.computer_calls.insert(id.into(), call);
            }
            "computer_call_output" => {
                if let Some((content, address)) = item.get("output").and_then(part::read) {
                    let call = self.computer_calls.remove(&*id);
                    self.found(content, Site::of(item, Form::Screenshot { address, call }), true);
                }
            }
            "image_generation_call" => {
                if let Some(encoded) = item.get("result").and_then(Node::bytes) {
                    self.found(part::inline(encoded, ""), Site::of(item, Form::Generated), false);
                }
            }
            kind if kind == "mcp_call" || kind.ends_with("_call_output") => {
                let holder = Holder { is_closed: true, ..self.result_of(&id, Holder::default()) };
                self.content(item.get("output"), holder);
            }
            _ => {}
        }
    }

    /// A string, a list of blocks, or a tool's own object.
    fn content(&mut self, content: Option<Node<'a>>, holder: Holder) {
        let Some(content) = content.filter(|_| holder.depth < MAX_DEPTH) else { return };
        let holder = Holder { depth: holder.depth + 1, ..holder };
        if content.is_string() {
            self.tool_output(content, Annex::String(content.span()), holder);
        } else if content.is_object() {
            self.tool_output(content, Annex::Object(content.span()), holder);
        }
        content.items().for_each(|block| self.block(block, holder));
    }

    fn block(&mut self, block: Node<'a>, holder: Holder) {
        match &*block.string("type") {
            "text" | "input_text" | "output_text" => {
                if let Some(text) = block.get("text") {
                    self.tool_output(text, Annex::Part(block.span().end), holder);
                }
            }
            "tool_use" => self.call(block, &block.string("id")),
            "tool_result" => {
                let mut holder = self.result_of(&block.string("tool_use_id"), holder);
                holder.is_screen |= is_screen_toolset(&block.string("toolset_name"));
                self.content(block.get("content"), holder);
            }
            "document" => {
                let content = block.get("source").and_then(|source| source.get("content"));
                self.content(content, Holder { is_tool: false, ..holder });
            }
            kind if kind.ends_with("_tool_result") => {
                let holder = Holder { is_tool: true, is_closed: true, ..holder };
                self.content(block.get("content"), holder);
            }
            _ => {
                if !self.image_part(block, holder, true) {
                    self.tool_output(block, Annex::Part(block.span().end), holder);
                }
            }
        }
    }

    /// Whether `block` is one.
    fn image_part(&mut self, block: Node<'a>, holder: Holder, is_listed: bool) -> bool {
        let Some((content, address)) = part::read(block) else { return false };
        let must_move = holder.is_tool && !holder.is_closed && self.dialect == Dialect::Chat;
        let annex = must_move.then(|| self.run_annex());
        let form = Form::Part { address, is_listed };
        let site = Site { marks: part::marks(block), annex, ..Site::of(block, form) };
        self.found(content, site, holder.is_screen || part::forbids_resizing(block));
        true
    }

    fn tool_output(&mut self, value: Node<'a>, nearest: Annex, holder: Holder) {
        if !holder.is_tool {
            return;
        }
        let inside = output::images(value, &mut self.scan.quotes);
        if inside.is_empty() {
            return;
        }
        let annex = (!holder.is_closed).then(|| match self.dialect {
            Dialect::Chat => self.run_annex(),
            _ => self.annex(nearest),
        });
        for (content, site) in inside {
            self.found(content, Site { annex, ..site }, holder.is_screen);
        }
    }

    fn call(&mut self, call: Node<'a>, id: &str) {
        let name = call.string("name");
        if self.screen_tools.contains(&*name)
            || name.to_lowercase().contains("computer")
            || is_screen_toolset(&call.string("toolset_name"))
        {
            self.screen_calls.insert(id.into());
        }
    }

    fn result_of(&self, call: &str, outer: Holder) -> Holder {
        Holder { is_tool: true, is_screen: self.screen_calls.contains(call), ..outer }
    }

    fn reply(&mut self) {
        self.scan.images[self.answered..].iter_mut().for_each(|image| image.is_answered = true);
        self.answered = self.scan.images.len();
        self.unasked = None;
    }

    /// Its place is filled in as each tool message of the run ends.
    fn run_annex(&mut self) -> usize {
        let annex = self.run_annex.unwrap_or_else(|| self.annex(Annex::Message(0)));
        *self.run_annex.insert(annex)
    }

    fn annex(&mut self, annex: Annex) -> usize {
        self.scan.annexes.push(annex);
        self.scan.annexes.len() - 1
    }

    fn found(&mut self, content: Content, site: Site, keeps_size: bool) {
        let question = self.context.question();
        let earlier_questions = match site.quote {
            None => self.context.earlier_questions(site.span.end),
            Some(_) => Vec::new(),
        };
        self.scan.images.push(Found {
            content,
            question,
            earlier_questions,
            keeps_size,
            is_answered: false,
            site,
        });
    }
}

/// The call's id and the content, if `entry` is a tool's message or output item.
fn tool_result(entry: Node<'_>) -> Option<(Cow<'_, str>, Option<Node<'_>>)> {
    match (&*entry.string("role"), &*entry.string("type")) {
        ("tool" | "function", _) => Some((entry.string("tool_call_id"), entry.get("content"))),
        (_, "function_call_output" | "custom_tool_call_output") => {
            Some((entry.string("call_id"), entry.get("output")))
        }
        _ => None,
    }
}

fn is_screen_toolset(name: &str) -> bool {
    name.starts_with("computer") || name.starts_with("browser")
}
