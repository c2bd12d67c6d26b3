//! `describe_image` and `read_image`.

use rmcp::model::{ContentBlock, Tool, ToolAnnotations};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Server;
use crate::describe::DEFAULT_PROMPT;
use crate::filters::in_background;
use crate::records::{Code, Failure, Image, Message, Part, Role};
use crate::request::Converter;
use crate::tools::{Zoom, parse_arguments};

pub const DESCRIBE: &str = "describe_image";
pub const READ: &str = "read_image";
const CLIPBOARD: &str = "clipboard";
const MAX_PATHS: usize = 20;

#[derive(Deserialize)]
struct Arguments {
    #[serde(alias = "path", alias = "file_path")]
    paths: Option<Paths>,
    question: Option<String>,
    region: Option<Zoom>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`paths` must be a list of file paths")]
enum Paths {
    Many(Vec<String>),
    One(String),
}

impl Server {
    pub(super) fn tools(&self) -> Vec<Tool> {
        let about = match self.clipboard {
            true => {
                "Image files. \"clipboard\", or no path at all, is the image that the user has copied."
            }
            false => "Image files",
        };
        let paths = json!({"type": "array", "items": {"type": "string"}, "description": about});
        let required: &[&str] = if self.clipboard { &[] } else { &["paths"] };
        let tool = |name, description, properties: Value| {
            let schema = json!({"type": "object", "properties": properties, "required": required});
            Tool::new(name, description, rmcp::model::object(schema))
                .annotate(ToolAnnotations::new().read_only(true))
        };
        let question = json!({"type": "string", "description": "What you need to know"});
        vec![
            tool(
                DESCRIBE,
                "Has a vision model look at images and answer in text. Use it if you cannot see images.",
                json!({"paths": paths, "question": question, "region": Zoom::schema()}),
            ),
            tool(
                READ,
                "Returns images at a size that any model takes, and long pages as readable slices. \
                 Use it only if you can see images.",
                json!({"paths": paths, "region": Zoom::schema()}),
            ),
        ]
    }

    pub(super) async fn describe_image(
        &self,
        arguments: &str,
    ) -> Result<Vec<ContentBlock>, Failure> {
        let Arguments { paths, question, region } = parse_arguments(arguments)?;
        let images = self.images(paths, region).await?;
        let describer = self.describer.as_ref().map_err(Failure::clone)?;
        let question =
            question.as_deref().filter(|text| !text.trim().is_empty()).unwrap_or(DEFAULT_PROMPT);
        let description = describer.describe(question, images).await?;
        Ok(vec![ContentBlock::text(description.text.unwrap_or_default())])
    }

    pub(super) async fn read_image(&self, arguments: &str) -> Result<Vec<ContentBlock>, Failure> {
        let Arguments { paths, region, .. } = parse_arguments(arguments)?;
        let message = Message::new(Role::User, "").with_images(self.images(paths, region).await?);
        // The same captions, gate and budget as in a request of wave's own.
        let converter = Converter {
            exact: self.ingest.fit.exact,
            ..Converter::new(Default::default(), self.ingest.events.clone())
        };
        let parts = in_background(move || converter.parts(message)).await;
        Ok(parts.into_iter().filter_map(to_block).collect())
    }

    async fn images(
        &self,
        paths: Option<Paths>,
        region: Option<Zoom>,
    ) -> Result<Vec<Image>, Failure> {
        let paths = match paths {
            Some(Paths::Many(paths)) if !paths.is_empty() => paths,
            Some(Paths::One(path)) => vec![path],
            _ => vec![CLIPBOARD.into()],
        };
        if paths.len() > MAX_PATHS {
            let hint = format!("Name at most {MAX_PATHS} in one call.");
            return Err(Failure::new(Code::TooLarge, "there are too many images", hint));
        }
        let (scope, mut ingest, clipboard) =
            (self.scope.clone(), self.ingest.clone(), self.clipboard);
        ingest.fit.crop = Zoom::region(region)?;
        in_background(move || {
            let mut images = Vec::new();
            for path in paths {
                if !path.eq_ignore_ascii_case(CLIPBOARD) {
                    images.extend(scope.image(&path, ingest.fit.crop, &ingest)?.images);
                } else if clipboard {
                    images.extend(ingest.sources(&[]).into_iter().collect::<Result<Vec<_>, _>>()?);
                } else {
                    let hint = "Give `paths`. For the clipboard, the user must start `wave mcp` with --clipboard.";
                    return Err(Failure::new(Code::NoImage, "no image file is named", hint));
                }
            }
            Ok(images)
        })
        .await
    }
}

fn to_block(part: Part) -> Option<ContentBlock> {
    match part {
        Part::Text(text) => Some(ContentBlock::text(text)),
        Part::Url(image) => {
            let (media_type, base64) = image.url.strip_prefix("data:")?.split_once(";base64,")?;
            Some(ContentBlock::image(base64, media_type))
        }
        _ => None,
    }
}
