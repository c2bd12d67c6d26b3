//! An agent file's frontmatter, which is often only nearly YAML.
//!
//! Each field is parsed alone, so that an unquoted colon in the description costs nothing.

use serde::de::DeserializeOwned;

const OUR_KEYS: [&str; 4] = ["name", "description", "tools", "model"];
/// Other tools' keys, which end a description even in the middle of an example.
const FOREIGN_KEYS: [&str; 8] = [
    "color",
    "skills",
    "hooks",
    "memory",
    "maxturns",
    "mcpservers",
    "permissionmode",
    "disallowedtools",
];
/// Words that open a line of the sample dialogues in many descriptions.
const SPEAKERS: [&str; 5] = ["context", "example", "examples", "user", "assistant"];

/// YAML takes more than linear time on some input.
const MAX_BYTES: usize = 64 << 10;
const MAX_NAME_CHARS: usize = 100;

#[derive(Debug, Default, PartialEq)]
pub struct Definition {
    pub name: Option<String>,
    pub description: String,
    pub tools: Option<Vec<String>>,
    pub model: Option<String>,
    pub prompt: String,
}

#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
pub enum FrontmatterError {
    #[error("it has no frontmatter: start it with `---`, a `description:` line and `---`")]
    NoFrontmatter,
    #[error("its frontmatter has no closing `---`")]
    Unclosed,
    #[error("its frontmatter has no `description`")]
    NoDescription,
    #[error("its frontmatter is larger than 64 KiB")]
    TooLarge,
    #[error("its `name` is longer than {MAX_NAME_CHARS} characters")]
    LongName,
}

/// A key, and the lines from its colon to the next key.
struct Field<'a> {
    key: String,
    lines: Vec<&'a str>,
}

impl Definition {
    pub fn parse(source: &str) -> Result<Self, FrontmatterError> {
        let source = source.replace("\r\n", "\n").replace('\r', "\n");
        let lines: Vec<_> = source.trim_start().lines().collect();
        let is_fence = |line: &&str| line.trim_end() == "---";
        let rest = lines.split_first().filter(|(first, _)| is_fence(first));
        let (_, rest) = rest.ok_or(FrontmatterError::NoFrontmatter)?;
        let end = rest.iter().position(is_fence).ok_or(FrontmatterError::Unclosed)?;
        if rest[..end].iter().map(|line| line.len() + 1).sum::<usize>() > MAX_BYTES {
            return Err(FrontmatterError::TooLarge);
        }

        let fields = fields(&rest[..end]);
        let field = |key| fields.iter().find(|field| field.key == key);
        let scalar = |key| field(key).and_then(Field::scalar);
        let name = scalar("name");
        if name.as_ref().is_some_and(|name| name.chars().count() > MAX_NAME_CHARS) {
            return Err(FrontmatterError::LongName);
        }
        Ok(Self {
            name,
            description: field("description")
                .and_then(Field::prose)
                .ok_or(FrontmatterError::NoDescription)?,
            tools: field("tools").and_then(Field::list),
            model: scalar("model"),
            prompt: rest[end + 1..].join("\n").trim().into(),
        })
    }
}

fn fields<'a>(lines: &[&'a str]) -> Vec<Field<'a>> {
    let margin = lines.iter().find(|line| !line.trim().is_empty()).map_or(0, |line| indent(line));
    let mut fields: Vec<Field<'a>> = Vec::new();
    for &line in lines {
        let opened = split_key(line).filter(|_| indent(line) <= margin);
        match (opened, fields.last_mut()) {
            (Some((key, value)), last) if !last.as_ref().is_some_and(|f| f.runs_over(&key)) => {
                fields.push(Field { key, lines: vec![value] });
            }
            _ if line.starts_with('#') => {}
            (_, Some(last)) => last.lines.push(line),
            (_, None) => {}
        }
    }
    fields
}

fn indent(line: &str) -> usize {
    line.chars().take_while(|c| c.is_whitespace()).count()
}

fn split_key(line: &str) -> Option<(String, &str)> {
    let (key, value) = line.split_once([':', '：'])?;
    let key = key.trim().trim_matches(['"', '\'']).to_lowercase();
    let is_word = key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    (is_word && !key.is_empty() && !value.starts_with("//")).then_some((key, value.trim()))
}

impl Field<'_> {
    /// Whether a line that looks like `key: ...` is really more of this description.
    fn runs_over(&self, key: &str) -> bool {
        if self.key != "description" || OUR_KEYS.contains(&key) || FOREIGN_KEYS.contains(&key) {
            return false;
        }
        let is_bare = |line: &&str| !line.is_empty() && indent(line) == 0;
        SPEAKERS.contains(&key) || self.lines.iter().skip(1).rev().any(is_bare)
    }

    fn yaml<T: DeserializeOwned>(&self) -> Option<T> {
        let (value,) = yaml_serde::from_str(&format!("- {}\n", self.lines.join("\n  "))).ok()?;
        Some(value)
    }

    fn folded(&self) -> String {
        let lines = self.lines.iter().map(|line| line.trim()).filter(|line| !line.is_empty());
        lines.collect::<Vec<_>>().join(" ")
    }

    fn scalar(&self) -> Option<String> {
        let text = self.yaml().unwrap_or_else(|| Some(self.folded()))?;
        Some(text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// Unquoted prose stays whole, where YAML would stop at ` #`.
    fn prose(&self) -> Option<String> {
        let folded = self.folded();
        if folded.starts_with(['"', '\'', '|', '>']) {
            self.scalar()
        } else {
            Some(folded).filter(|text| !text.is_empty())
        }
    }

    fn list(&self) -> Option<Vec<String>> {
        self.yaml::<Option<Vec<String>>>().unwrap_or_else(|| {
            let names = self.scalar()?;
            let names = names.split(|c: char| c.is_whitespace() || ",，[]\"'".contains(c));
            Some(names.filter(|name| !matches!(*name, "" | "-")).map(Into::into).collect())
        })
    }
}
