//! The `Read` tool: lines of a text file, an image, or a folder's names.

mod folder;
mod image;
mod lines;

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::image::{ImagePart, images_at};
use self::lines::LineRange;
use super::confinement::Opened;
use super::read_scope::Target;
use super::{Count, Output, ReadScope, Zoom, parse_arguments, schema_of};
use crate::filters::{Ingest, in_background};
use crate::images::{self, OtherFormat};
use crate::provider::ToolSpec;
use crate::records::Failure;
use crate::settings::Model;

pub const NAME: &str = "Read";

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    #[serde(alias = "path")]
    file_path: String,
    /// First line, from 1
    #[serde(default)]
    offset: Count,
    /// Number of lines
    #[serde(default)]
    limit: Count,
    /// Of a PDF or TIFF
    #[serde(default)]
    page: Count,
    #[serde(default)]
    region: Zoom,
}

pub fn spec(model: &Model) -> ToolSpec {
    // Told of images, a model that cannot see would read them in place of delegating.
    let images = if model.sees() { " or an image" } else { "" };
    ToolSpec {
        name: NAME.into(),
        description: format!("Reads a text file{images}, or lists a folder."),
        parameters: schema_of::<Arguments>(),
    }
}

/// The file that a call names, for the status line.
pub fn describe_read(name: &str, arguments: &str) -> Option<String> {
    parse_arguments::<Arguments>(arguments).ok().filter(|_| name == NAME).map(|a| a.file_path)
}

pub async fn run(arguments: &str, scope: &ReadScope, ingest: &Ingest) -> Result<Output, Failure> {
    let Arguments { file_path, offset, limit, page, region } = parse_arguments(arguments)?;
    let part = ImagePart { page: page.given(), region: region.region()? };
    let (range, scope, ingest) = (LineRange::new(offset, limit), scope.clone(), ingest.clone());
    // A drawing is both: its source is read by lines.
    let draws = ingest.convert && offset.given().or(limit.given()).is_none();
    in_background(move || match scope.resolve(&file_path, part)? {
        Target::Fresh(Opened::Folder(path)) => folder::list(&path, range, &scope).map(Output::from),
        Target::Fresh(Opened::File(file)) if !is_visual(&file.path, draws) => {
            let path = file.path.clone();
            let lines = lines::read(file.into_text()?, range, &scope.secrets);
            lines.map(Output::from).map_err(|error| Failure::io(&path, &error))
        }
        target => image::read(target, part, ingest),
    })
    .await
}

/// Whether `path` is to be looked at rather than read. An SVG reads well as text.
pub fn is_picture(path: &Path) -> bool {
    images::is_image_file(path) && !path.extension().is_some_and(|e| e.eq_ignore_ascii_case("svg"))
}

/// Whether naming `path` attaches it. Unless it is converted, a PDF is only talked about.
pub fn is_attachable(path: &Path, convert: bool) -> bool {
    is_picture(path) || convert && OtherFormat::of_file(path).is_some()
}

/// A PDF is always meant for the eye, if only to be refused with a hint; an SVG if it `draws`.
fn is_visual(path: &Path, draws: bool) -> bool {
    match OtherFormat::of_file(path) {
        Some(OtherFormat::Svg) => draws,
        format => format.is_some() || is_picture(path),
    }
}
