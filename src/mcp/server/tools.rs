//! `describe_image` and `read_image`.

use rmcp::model::{ContentBlock, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Server, result_size};
use crate::describe::DEFAULT_PROMPT;
use crate::filters::in_background;
use crate::records::{Code, Failure, ImageLocation, Message, Part, Role};
use crate::request::Converter;
use crate::tools::{Count, ImagePart, Output, Zoom, images_at, parse_arguments, schema_of};

pub const DESCRIBE: &str = "describe_image";
pub const READ: &str = "read_image";
const CLIPBOARD: &str = "clipboard";
const MAX_IMAGES: usize = 20;

#[derive(Deserialize, JsonSchema)]
struct ReadArguments {
    /// Image files
    #[serde(alias = "path", alias = "file_path")]
    #[schemars(with = "Vec<String>")]
    paths: Option<Paths>,
    /// Of a PDF or TIFF, from 1
    #[serde(default)]
    page: Count,
    #[serde(default)]
    region: Zoom,
}

#[derive(Deserialize, JsonSchema)]
struct DescribeArguments {
    #[serde(flatten)]
    images: ReadArguments,
    /// What you need to know
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    question: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`paths` must be a list of file paths")]
enum Paths {
    Many(Vec<String>),
    One(String),
}

impl Server {
    pub(super) fn tools(&self) -> Vec<Tool> {
        let tool = |name, description, mut schema: Value| {
            if self.clipboard {
                schema["required"] = json!([]);
                schema["properties"]["paths"]["description"] = json!(
                    "Image files. \"clipboard\", or no path at all, is the image that the user has copied."
                );
            }
            Tool::new(name, description, rmcp::model::object(schema))
                .annotate(ToolAnnotations::new().read_only(true))
        };
        vec![
            tool(
                DESCRIBE,
                "Has a vision model look at images and answer in text. Use it if you cannot see images.",
                schema_of::<DescribeArguments>(),
            ),
            tool(
                READ,
                "Returns images at a size that any model takes, and long pages as readable slices. \
                 Use it only if you can see images.",
                schema_of::<ReadArguments>(),
            ),
        ]
    }

    pub(super) async fn describe_image(
        &self,
        arguments: &str,
    ) -> Result<Vec<ContentBlock>, Failure> {
        let DescribeArguments { images, question } = parse_arguments(arguments)?;
        let Output { text: notes, images } = self.images(images).await?;
        let describer = self.describer.as_ref().map_err(Failure::clone)?;
        let question =
            question.as_deref().filter(|text| !text.trim().is_empty()).unwrap_or(DEFAULT_PROMPT);
        let description = describer.describe(question, images).await?;
        let text = format!("{}\n{notes}", description.text.unwrap_or_default());
        Ok(vec![ContentBlock::text(self.secrets.hide(text.trim()))])
    }

    pub(super) async fn read_image(&self, arguments: &str) -> Result<Vec<ContentBlock>, Failure> {
        let Output { text, images } = self.images(parse_arguments(arguments)?).await?;
        let ingest = self.ingest.clone();
        let images = in_background(move || result_size::fit(images, ingest)).await?;
        let message = Message::new(Role::User, text).with_images(images);
        // The same captions, gate and budget as in a request of wave's own.
        let converter = Converter {
            exact: self.ingest.fit.exact,
            lossless: self.ingest.fit.lossless,
            ..Converter::new(Default::default())
        };
        let parts = in_background(move || converter.parts(message)).await?;
        Ok(parts.into_iter().filter_map(to_block).collect())
    }

    async fn images(&self, arguments: ReadArguments) -> Result<Output, Failure> {
        let paths = match arguments.paths {
            Some(Paths::Many(paths)) if !paths.is_empty() => paths,
            Some(Paths::One(path)) => vec![path],
            _ => vec![CLIPBOARD.into()],
        };
        admit(paths.len())?;
        let part = ImagePart { page: arguments.page.given(), region: arguments.region.region()? };
        let (scope, mut ingest, clipboard) =
            (self.scope.clone(), self.ingest.clone(), self.clipboard);
        ingest.fit.crop = part.region;
        in_background(move || {
            let mut all = Output::default();
            for path in paths {
                if !path.eq_ignore_ascii_case(CLIPBOARD) {
                    let Output { text, images } = images_at(&path, part, &scope, &ingest)?;
                    all.text.extend((!text.is_empty()).then(|| format!("{path}: {text}\n")));
                    all.images.extend(images);
                } else if clipboard {
                    all.images.extend(ingest.sources(&[]).into_iter().collect::<Result<Vec<_>, _>>()?);
                } else {
                    let hint = "Give `paths`. For the clipboard, the user must start `wave mcp` with --clipboard.";
                    return Err(Failure::new(Code::NoImage, "no image file is named", hint));
                }
                admit(all.images.len())?;
            }
            Ok(all)
        })
        .await
    }
}

fn admit(images: usize) -> Result<(), Failure> {
    let hint = format!("Name at most {MAX_IMAGES} images or pages in one call.");
    let failure = Failure::new(Code::TooLarge, "there are too many images", hint);
    if images > MAX_IMAGES { Err(failure) } else { Ok(()) }
}

fn to_block(part: Part) -> Option<ContentBlock> {
    match part {
        Part::Text(part) => Some(ContentBlock::text(part.text)),
        Part::WireImage(ref image)
            if let ImageLocation::Inline(media_type, data) = &image.location =>
        {
            Some(ContentBlock::image(data.to_base64(), media_type.to_string()))
        }
        _ => None,
    }
}
