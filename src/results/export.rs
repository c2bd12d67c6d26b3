//! Results as CSV that a spreadsheet opens rightly, and in which no text is a formula.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, Write};

use csv::{QuoteStyle, Terminator, WriterBuilder};
use serde_json::Value;

use super::{Entry, Outcome, Results};
use crate::records::{Failure, text};

/// Without it, Excel reads the file in the system's own code page.
const BOM: &str = "\u{feff}";
/// Excel's limits. It spills the rest of a longer cell into new rows, where it could be a formula.
const MAX_CELL_UNITS: usize = 32_767;
const MAX_COLUMNS: usize = 16_384;
/// The digits that it keeps of a number.
const EXACT_DIGITS: usize = 15;
/// It shows and saves a number with more as `1.2E+11`.
const SHOWN_DIGITS: usize = 11;

/// What a column holds. They appear in this order.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Column {
    Path,
    Page,
    Region,
    Text,
    /// A field of the answer, with dots between the names of nested ones.
    Field(String),
    Error,
    Note,
}

pub struct Table<'a> {
    results: &'a Results,
    columns: Vec<Column>,
}

impl<'a> Table<'a> {
    /// Finds the columns that some result fills.
    pub fn new(results: &'a Results) -> Result<Self, Failure> {
        let mut first_seen = HashMap::from([(Column::Path, 0)]);
        for entry in results.entries() {
            for (column, _) in cells(&entry?) {
                let count = first_seen.len();
                first_seen.entry(column).or_insert(count);
            }
            if first_seen.len() > MAX_COLUMNS {
                return Err(Failure::fatal(
                    format!("the answers have more than {MAX_COLUMNS} different fields"),
                    "Pick the fields that you need with jq.",
                ));
            }
        }
        let mut columns: Vec<_> = first_seen.into_iter().collect();
        columns.sort_by_key(|(column, seen)| (column.group(), *seen));
        Ok(Self { results, columns: columns.into_iter().map(|(column, _)| column).collect() })
    }

    /// Writes the table, and counts the cells that had to be cut.
    pub fn write(&self, mut to: impl Write) -> io::Result<usize> {
        to.write_all(BOM.as_bytes())?;
        // Quoted, so that a spreadsheet that splits at semicolons finds no new cell in a text.
        let mut csv = WriterBuilder::new()
            .terminator(Terminator::CRLF)
            .quote_style(QuoteStyle::NonNumeric)
            .from_writer(to);
        let mut cut = 0;
        let mut write_row = |row: Vec<Value>| {
            let row: Vec<_> = row.iter().map(|value| cell(value, &mut cut)).collect();
            csv.write_record(row).map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(error) => error,
                other => io::Error::other(format!("{other:?}")),
            })
        };
        write_row(self.titles())?;
        for entry in self.results.entries() {
            let mut cells: HashMap<_, _> =
                cells(&entry.map_err(io::Error::other)?).into_iter().collect();
            write_row(
                self.columns.iter().map(|it| cells.remove(it).unwrap_or_default()).collect(),
            )?;
        }
        csv.flush().map(|()| cut)
    }

    /// A field that is named like one of wave's own columns gets `json.` before its name.
    fn titles(&self) -> Vec<Value> {
        let is_field = |column: &Column| matches!(column, Column::Field(_));
        let own: Vec<_> =
            self.columns.iter().filter(|it| !is_field(it)).map(Column::title).collect();
        let title = |column: &Column| match column {
            Column::Field(name) if own.contains(&name.as_str()) => format!("json.{name}").into(),
            _ => column.title().into(),
        };
        self.columns.iter().map(title).collect()
    }
}

impl Column {
    fn group(&self) -> u8 {
        match self {
            Self::Path => 0,
            Self::Page => 1,
            Self::Region => 2,
            Self::Text => 3,
            Self::Field(_) => 4,
            Self::Error => 5,
            Self::Note => 6,
        }
    }

    fn title(&self) -> &str {
        match self {
            Self::Path => "path",
            Self::Page => "page",
            Self::Region => "region",
            Self::Text => "text",
            Self::Field(name) => name,
            Self::Error => "error",
            Self::Note => "note",
        }
    }
}

fn cells(entry: &Entry) -> Vec<(Column, Value)> {
    let path = entry.path().map(|path| path.to_string_lossy().into_owned());
    let mut cells = vec![(Column::Path, path.into())];
    cells.extend(entry.key.page.map(|page| (Column::Page, page.into())));
    cells.extend(entry.key.region.map(|region| (Column::Region, region.to_string().into())));
    match &entry.outcome {
        Outcome::Description(description) => {
            cells.extend(description.text.clone().map(|text| (Column::Text, text.into())));
            description.json.iter().for_each(|json| add_fields(&mut cells, "", json));
        }
        Outcome::Error(failure) => cells.push((Column::Error, failure.message.localized().into())),
    }
    cells.extend(entry.doubt().map(|doubt| (Column::Note, doubt.into())));
    cells
}

fn add_fields(cells: &mut Vec<(Column, Value)>, name: &str, value: &Value) {
    match value {
        Value::Object(fields) => fields.iter().for_each(|(field, value)| {
            let dot = if name.is_empty() { "" } else { "." };
            add_fields(cells, &format!("{name}{dot}{field}"), value);
        }),
        _ if name.is_empty() => cells.push((Column::Field("json".into()), value.clone())),
        _ => cells.push((Column::Field(name.into()), value.clone())),
    }
}

/// A value as a spreadsheet must get it. Adds to `cut` if it is too long.
fn cell(value: &Value, cut: &mut usize) -> String {
    let is_scalar = |item: &Value| !item.is_array() && !item.is_object();
    let words = match value {
        Value::Null => return String::new(),
        Value::Number(number) if !number.is_f64() && digits(&number.to_string()) > EXACT_DIGITS => {
            return format!("'{number}");
        }
        Value::Number(_) | Value::Bool(_) => return value.to_string(),
        Value::Array(items) if items.iter().all(is_scalar) => {
            items.iter().map(unquoted).collect::<Vec<_>>().join("; ").into()
        }
        _ => unquoted(value),
    };
    let words = text::printable(&words);
    let first = words.chars().find(|c| !c.is_whitespace() && *c != '\u{feff}');
    let is_formula = first.is_some_and(|c| "=+-@＝＋－＠".contains(c));
    let mut cell =
        if is_formula || would_change(&words) { format!("'{words}") } else { words.into() };
    let mut units = 0;
    let excess = cell.char_indices().find(|(_, c)| {
        units += c.len_utf16();
        units >= MAX_CELL_UNITS
    });
    if let Some((at, _)) = excess {
        cell.replace_range(at.., "…");
        *cut += 1;
    }
    cell
}

/// Whether a spreadsheet would take `words` for a number, and then write that differently.
fn would_change(words: &str) -> bool {
    let (words, digits) = (words.trim(), digits(words));
    let is_altered = |number: f64| digits > SHOWN_DIGITS || number.to_string() != words;
    digits > 0 && words.parse().is_ok_and(is_altered)
}

fn digits(words: &str) -> usize {
    words.bytes().filter(u8::is_ascii_digit).count()
}

fn unquoted(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Cow::from)
}
