//! The `Read` tool: lines of a text file, or an image.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::read_scope::Target;
use super::{Output, ReadScope, parse_arguments};
use crate::filters::{Ingest, in_background};
use crate::images;
use crate::provider::ToolSpec;
use crate::records::{Code, Failure, Image, Region, text};
use crate::settings::Model;

pub const NAME: &str = "Read";
const DEFAULT_LINES: usize = 2000;
const MAX_LINE_BYTES: u64 = 4000;
const MAX_BYTES: usize = 100_000;
const STORED_COPY: &str =
    "The file is gone or has changed since it was attached; this is the stored copy.";

#[derive(Deserialize)]
struct Arguments {
    #[serde(alias = "path")]
    file_path: String,
    offset: Option<Count>,
    limit: Option<Count>,
    region: Option<Zoom>,
}

/// A whole number, which models also write as `"3"` or `3.0`.
#[derive(Default, Deserialize)]
#[serde(try_from = "Value")]
pub struct Count(u32);

impl TryFrom<Value> for Count {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        let count =
            number.filter(|number| *number >= 0.0).map(|number| Self(number.round() as u32));
        count.ok_or_else(|| format!("expected a whole number, not {value}"))
    }
}

/// A region, in any of the forms that models write.
#[derive(Deserialize)]
#[serde(untagged, expecting = "`region` must have x, y, width and height, in whole pixels")]
pub enum Zoom {
    Fields(Sides),
    Text(String),
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sides {
    x: Count,
    y: Count,
    width: Count,
    height: Count,
}

impl Zoom {
    pub fn schema() -> Value {
        let integer = json!({"type": "integer"});
        json!({
            "type": "object",
            "description": "Zooms into an image, in the original's pixels",
            "properties": {"x": integer, "y": integer, "width": integer, "height": integer},
            "required": ["x", "y", "width", "height"],
        })
    }

    pub fn region(zoom: Option<Self>) -> Result<Option<Region>, Failure> {
        let text = match zoom {
            // Some models fill in every argument, with zeros for those that they do not mean.
            Some(Self::Fields(Sides { x, y, width, height })) if width.0 > 0 || height.0 > 0 => {
                Region { x: x.0, y: y.0, width: width.0, height: height.0 }.to_string()
            }
            Some(Self::Text(text)) if !text.trim().is_empty() => text,
            _ => return Ok(None),
        };
        let invalid = |why: &str| Failure::new(Code::BadRecord, "the region is not valid", why);
        text.parse().map(Some).map_err(invalid)
    }
}

pub fn spec(model: &Model) -> ToolSpec {
    // Told of images, a model that cannot see would read them in place of delegating.
    let images = if model.sees() { " or an image" } else { "" };
    ToolSpec {
        name: NAME.into(),
        description: format!("Reads a text file{images}."),
        parameters: json!({
            "type": "object",
            "properties": {
                "file_path": {"type": "string"},
                "offset": {"type": "integer", "description": "First line, from 1"},
                "limit": {"type": "integer", "description": "Number of lines"},
                "region": Zoom::schema(),
            },
            "required": ["file_path"],
        }),
    }
}

/// The file that a call names, for the status line.
pub fn describe_read(name: &str, arguments: &str) -> Option<String> {
    parse_arguments::<Arguments>(arguments).ok().filter(|_| name == NAME).map(|a| a.file_path)
}

pub async fn run(arguments: &str, scope: &ReadScope, ingest: &Ingest) -> Result<Output, Failure> {
    let Arguments { file_path, offset, limit, region } = parse_arguments(arguments)?;
    let (region, scope, ingest) = (Zoom::region(region)?, scope.clone(), ingest.clone());
    in_background(move || match scope.resolve(&file_path)? {
        Target::File(path) if !is_picture(&path) => {
            let [offset, limit] = [offset, limit].map(|count| count.unwrap_or_default().0 as usize);
            let lines = read_lines(&path, offset, if limit == 0 { DEFAULT_LINES } else { limit });
            lines.map(Output::from).map_err(|error| Failure::io(&path, &error))
        }
        target => target.image(region, ingest),
    })
    .await
}

impl ReadScope {
    /// The image that `typed` names, fitted, or a region of its original.
    pub fn image(
        &self,
        typed: &str,
        region: Option<Region>,
        ingest: &Ingest,
    ) -> Result<Output, Failure> {
        self.resolve(typed)?.image(region, ingest.clone())
    }
}

impl Target {
    fn image(self, region: Option<Region>, mut ingest: Ingest) -> Result<Output, Failure> {
        ingest.fit.crop = region;
        let is_stale = matches!(&self, Self::Stored(image) if image.path.is_some());
        let image = match (self, region) {
            (Self::Attached(image) | Self::Stored(image), None) => image,
            (Self::Stored(image), Some(region)) => zoom_into_copy(image, region, ingest)?,
            (Self::Attached(image), Some(_)) => {
                ingest.one(Image { path: image.path, ..Image::default() })?
            }
            (Self::File(path), _) => ingest.one(Image::from_path(&path)?)?,
        };
        Ok(Output {
            text: if is_stale { STORED_COPY.into() } else { String::new() },
            images: vec![image],
        })
    }
}

/// The region is in the original's pixels, and the stored copy may be smaller or a crop.
fn zoom_into_copy(copy: Image, region: Region, mut ingest: Ingest) -> Result<Image, Failure> {
    let (width, height) = copy.original.map_or(copy.size(), |was| (was.width, was.height));
    let shown = copy.region.unwrap_or(Region { x: 0, y: 0, width, height });
    let factor = f64::from(copy.size().0) / f64::from(shown.width.max(1));
    let scale = |pixels: u32| (f64::from(pixels) * factor).round() as u32;
    let (x, y) = (region.x.max(shown.x), region.y.max(shown.y));
    let width = region.width.min(shown.x.saturating_add(shown.width).saturating_sub(x));
    let height = region.height.min(shown.y.saturating_add(shown.height).saturating_sub(y));
    ingest.fit.crop = Some(Region {
        x: scale(x - shown.x),
        y: scale(y - shown.y),
        width: scale(width).max(1),
        height: scale(height).max(1),
    });
    ingest.fit.tile = false;
    let zoomed = ingest.one(Image {
        data: copy.data,
        file: copy.file,
        path: copy.path,
        ..Image::default()
    })?;
    let original = copy.original.or(zoomed.original);
    Ok(Image { region: Some(Region { x, y, width, height }), original, ..zoomed })
}

/// An SVG is refused as an image, but reads well as text.
pub fn is_picture(path: &Path) -> bool {
    images::is_image_file(path) && !path.extension().is_some_and(|e| e.eq_ignore_ascii_case("svg"))
}

fn read_lines(path: &Path, offset: usize, limit: usize) -> io::Result<String> {
    let mut file = BufReader::new(text::decoded(File::open(path)?));
    if text::looks_binary(file.fill_buf()?) {
        return Ok("This is a binary file, which Read cannot show.".into());
    }
    let first = offset.max(1);
    let mut number = 1;
    while number < first && file.skip_until(b'\n')? > 0 {
        number += 1;
    }
    let (mut lines, mut line) = (String::new(), Vec::new());
    while !file.fill_buf()?.is_empty() {
        if number - first >= limit || lines.len() >= MAX_BYTES {
            let _ = write!(lines, "[There is more; Read with offset {number} continues]");
            break;
        }
        line.clear();
        file.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
        let is_cut = !line.ends_with(b"\n") && file.skip_until(b'\n')? > 1;
        let mark = if is_cut { " [line cut]" } else { "" };
        let text = String::from_utf8_lossy(&line);
        let _ = writeln!(lines, "{number}\t{}{mark}", text.trim_end_matches(['\r', '\n']));
        number += 1;
    }
    Ok(if lines.is_empty() { format!("The file has only {} lines.", number - 1) } else { lines })
}
