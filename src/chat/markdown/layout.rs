//! Markdown as lines of styled text.

use std::mem::take;
use std::ops::Range;

use console::{Style, style};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::literal;
use super::styled::Styled;
use super::table::Table;
use crate::chat::wrap;
use crate::records::text;

/// Deeper lists and quotations are not indented further.
const MAX_DEPTH: usize = 8;
const MIN_COLUMNS: usize = 8;
pub const TAB: &str = "    ";

#[derive(Default)]
pub struct Layout {
    pub lines: Vec<String>,
    /// How many of them more lines of source cannot change.
    pub finished: usize,
    /// Where the last top-level block starts. From there on, the source can be laid out alone.
    pub last_block: Position,
}

#[derive(Default)]
pub struct Position {
    pub offset: usize,
    pub line: usize,
    /// The line above is not blank.
    pub follows_text: bool,
}

/// What a list item or a quotation puts before its lines.
struct Indent {
    /// Before the first line only.
    marker: Option<String>,
    margin: String,
}

struct Writer<'a> {
    source: &'a str,
    columns: usize,
    layout: Layout,
    follows_text: bool,
    /// One for each open tag.
    styles: Vec<Style>,
    /// For each open emphasis, the mark to show at its end, if any.
    marks: Vec<&'a str>,
    plain: &'a Style,
    indents: Vec<Indent>,
    /// The paragraph, heading or cell that is being read.
    text: Styled,
    links: Vec<(usize, String)>,
    table: Option<Table>,
    code: Option<Code>,
}

struct Code {
    text: String,
    is_fenced: bool,
}

impl Layout {
    pub fn of(source: &str, columns: usize, plain: &Style, follows_text: bool) -> Self {
        let mut writer = Writer {
            source,
            columns,
            layout: Self {
                last_block: Position { follows_text, ..Position::default() },
                ..Self::default()
            },
            follows_text,
            styles: Vec::new(),
            marks: Vec::new(),
            plain,
            indents: Vec::new(),
            text: Styled::default(),
            links: Vec::new(),
            table: None,
            code: None,
        };
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
        for (event, range) in Parser::new_ext(source, options).into_offset_iter() {
            writer.read(event, range);
        }
        writer.layout
    }
}

impl Writer<'_> {
    fn read(&mut self, event: Event<'_>, range: Range<usize>) {
        match event {
            Event::Start(tag) => self.start(tag, range),
            Event::End(tag) => self.end(tag),
            Event::Code(code) if console::colors_enabled() => self.add(&code, &self.style().cyan()),
            Event::Code(code) => self.add(&format!("`{code}`"), &self.style()),
            Event::InlineHtml(tag) if ["<br>", "<br/>", "<br />"].contains(&&*tag) => {
                self.add("\n", &self.style());
            }
            // Models write `Vec<String>` far more often than HTML.
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                let is_prose = self.code.is_none();
                if is_prose && literal::keeps_backslash(self.source, range.start, self.text.text())
                {
                    self.add("\\", &self.style());
                }
                self.add(&text, &self.style());
            }
            Event::SoftBreak | Event::HardBreak => self.add("\n", &self.style()),
            Event::Rule => {
                self.start_block(range.start);
                self.write_leaf([style("─".repeat(self.room())).dim().to_string()]);
            }
            // These need options that are not set.
            Event::InlineMath(_)
            | Event::DisplayMath(_)
            | Event::FootnoteReference(_)
            | Event::TaskListMarker(_) => {}
        }
    }

    fn start(&mut self, tag: Tag<'_>, range: Range<usize>) {
        let outer = self.style();
        let style = match &tag {
            Tag::Heading { .. } | Tag::TableHead => outer.bold(),
            Tag::Strong | Tag::Emphasis | Tag::Strikethrough => {
                self.start_emphasis(&tag, range.clone())
            }
            Tag::Link { .. } | Tag::Image { .. } => outer.underlined(),
            _ => outer,
        };
        match tag {
            Tag::Paragraph | Tag::Heading { .. } | Tag::HtmlBlock | Tag::List(_) => {
                self.start_block(range.start);
            }
            Tag::BlockQuote(_) => {
                self.start_block(range.start);
                self.indents.push(Indent { marker: None, margin: "│ ".into() });
            }
            Tag::Item => {
                self.start_block(range.start);
                let marker = marker(&self.source[range]);
                let margin = " ".repeat(wrap::width(&marker));
                self.indents.push(Indent { marker: Some(marker), margin });
            }
            Tag::CodeBlock(kind) => {
                self.start_block(range.start);
                if let CodeBlockKind::Fenced(language) = &kind {
                    self.write_fence(language);
                }
                self.code = Some(Code { text: String::new(), is_fenced: kind.is_fenced() });
            }
            Tag::Table(alignments) => {
                self.start_block(range.start);
                self.table = Some(Table { alignments, rows: Vec::new() });
            }
            Tag::TableHead | Tag::TableRow => {
                self.table.iter_mut().for_each(|table| table.rows.push(Vec::new()));
            }
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.links.push((self.text.text().len(), dest_url.into_string()));
            }
            _ => {}
        }
        self.styles.push(style);
    }

    fn start_emphasis(&mut self, tag: &Tag<'_>, range: Range<usize>) -> Style {
        let (source, outer) = (self.source, self.style());
        let marked = &source[range.clone()];
        let (length, style) = match tag {
            Tag::Strong => (2, outer.clone().bold()),
            Tag::Emphasis => (1, outer.clone().italic()),
            _ => (1 + usize::from(marked.starts_with("~~")), outer.clone().strikethrough()),
        };
        // Without styles, struck text would pass for meant, so it keeps its tildes.
        let is_kept = literal::is_in_word(source, range)
            || matches!(tag, Tag::Strikethrough) && !console::colors_enabled();
        let mark = marked.get(..length).filter(|_| is_kept).unwrap_or_default();
        self.add(mark, &outer);
        self.marks.push(mark);
        if is_kept { outer } else { style }
    }

    fn end(&mut self, tag: TagEnd) {
        self.styles.pop();
        match tag {
            TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::HtmlBlock => self.write_text(),
            TagEnd::Item | TagEnd::BlockQuote(_) => {
                self.write_text();
                if self.indents.last().is_some_and(|indent| indent.marker.is_some()) {
                    self.write_leaf([String::new()]);
                }
                self.indents.pop();
            }
            TagEnd::CodeBlock => self.write_code(),
            TagEnd::TableCell => {
                let row = self.table.as_mut().and_then(|table| table.rows.last_mut());
                row.into_iter().for_each(|row| row.push(take(&mut self.text)));
            }
            TagEnd::Table => {
                let lines = self.table.take().map(|table| table.lines(self.room()));
                self.write_leaf(lines.unwrap_or_default());
            }
            // The address is always shown, so that a link cannot pass for another.
            TagEnd::Link | TagEnd::Image => match self.links.pop() {
                Some((start, url)) if self.text.text().get(start..) != Some(&url) => {
                    self.add(&format!(" ({url})"), &self.style().dim());
                }
                _ => {}
            },
            TagEnd::Strong | TagEnd::Emphasis | TagEnd::Strikethrough => {
                let mark = self.marks.pop().unwrap_or_default();
                self.add(mark, &self.style());
            }
            _ => {}
        }
    }

    /// Made printable here, since an entity such as `&#27;` has only now become a character.
    fn add(&mut self, text: &str, style: &Style) {
        let text = text::printable(text).replace('\t', TAB);
        match &mut self.code {
            Some(code) => code.text += &text,
            None => self.text.push(&text, style),
        }
    }

    /// Blocks are set apart where the source does so. Unlike CommonMark's loose and tight lists,
    /// that does not depend on what comes later.
    fn start_block(&mut self, offset: usize) {
        self.write_text();
        if self.indents.len() > MAX_DEPTH {
            return;
        }
        let line_start = self.source[..offset].rfind('\n').map_or(0, |at| at + 1);
        let above = self.source[..line_start].lines().next_back();
        let is_set_apart = above.is_some_and(|line| line.trim_matches([' ', '\t', '>']).is_empty());
        let awaits_marker = self.indents.iter().any(|indent| indent.marker.is_some());
        if is_set_apart && self.follows_text && !awaits_marker {
            self.write_line("");
            self.follows_text = false;
        }
        if self.styles.is_empty() {
            let (line, follows_text) = (self.layout.lines.len(), self.follows_text);
            self.layout.finished = line;
            self.layout.last_block = Position { offset: line_start, line, follows_text };
        }
    }

    fn write_text(&mut self) {
        let text = take(&mut self.text);
        if !text.text().is_empty() {
            self.write_leaf(text.rows(self.room()).into_iter().map(|(line, _)| line));
        }
    }

    /// Code is left for the terminal to wrap, so that it can be selected and copied whole.
    fn write_code(&mut self) {
        let Some(Code { text, is_fenced }) = self.code.take() else { return };
        let (style, margin) = (self.style().cyan(), if is_fenced { "" } else { TAB });
        for line in text.lines() {
            self.write_line(&format!("{margin}{}", style.apply_to(line)));
        }
        self.layout.finished = self.layout.lines.len();
        if is_fenced {
            self.write_fence("");
        }
    }

    fn write_fence(&mut self, language: &str) {
        let fence = format!("─── {}", text::one_line(language));
        self.write_line(&style(fence.trim_end()).dim().to_string());
    }

    /// Writes a block that holds no others. Only the last such block can still change.
    fn write_leaf(&mut self, lines: impl IntoIterator<Item = String>) {
        self.layout.finished = self.layout.lines.len();
        lines.into_iter().for_each(|line| self.write_line(&line));
    }

    fn write_line(&mut self, line: &str) {
        let indents = self.indents.iter_mut().take(MAX_DEPTH);
        let margin: String =
            indents.map(|it| it.marker.take().unwrap_or_else(|| it.margin.clone())).collect();
        let line = format!("{margin}{line}");
        self.layout.lines.push(line.trim_end().into());
        self.indents.last_mut().into_iter().for_each(|deepest| deepest.marker = None);
        self.follows_text = true;
    }

    fn room(&self) -> usize {
        let margins = self.indents.iter().take(MAX_DEPTH).map(|it| wrap::width(&it.margin));
        self.columns.saturating_sub(margins.sum()).max(MIN_COLUMNS)
    }

    fn style(&self) -> Style {
        self.styles.last().unwrap_or(self.plain).clone()
    }
}

/// An item keeps the number that it was given, since the text may refer to it.
fn marker(item: &str) -> String {
    let number: String = item.trim_start().chars().take_while(char::is_ascii_digit).collect();
    if number.is_empty() { "• ".into() } else { format!("{number}. ") }
}
