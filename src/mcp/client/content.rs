//! A tool's result: its text as it is, and its images through the way in.

use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};

use crate::filters::Ingest;
use crate::records::{Code, Data, Failure, Image};
use crate::settings::Secrets;
use crate::store::with_hash;
use crate::tools::Output;

/// One runaway result must not fill the context of every later request.
const MAX_TEXT_BYTES: usize = 200_000;

/// The output, or the text of a result that the server marked as an error.
pub fn to_output(
    result: CallToolResult,
    ingest: &Ingest,
    secrets: &Secrets,
) -> Result<Output, String> {
    let (mut lines, mut images) = (Vec::new(), Vec::new());
    for block in result.content {
        match block {
            ContentBlock::Text(block) => lines.push(block.text),
            ContentBlock::Image(block) => images.push(decode(&block.data)),
            ContentBlock::Resource(embedded) => match embedded.resource {
                ResourceContents::TextResourceContents { text, .. } => lines.push(text),
                ResourceContents::BlobResourceContents { blob, mime_type: Some(claim), .. }
                    if claim.starts_with("image/") =>
                {
                    images.push(decode(&blob));
                }
                _ => lines.push("[A binary resource, which wave cannot pass on]".into()),
            },
            ContentBlock::ResourceLink(link) => lines.push(format!("[Resource: {}]", link.uri)),
            _ => lines.push("[Content of a kind that wave cannot pass on]".into()),
        }
    }
    if lines.is_empty() {
        lines.extend(result.structured_content.map(|json| json.to_string()));
    }
    // Before the cut, which could leave half a key.
    let mut text = secrets.hide(&lines.join("\n"));
    if text.len() > MAX_TEXT_BYTES {
        text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
        text += "\n[The rest of this result was cut]";
    }
    if result.is_error == Some(true) {
        if images.is_empty() {
            return Err(text);
        }
        // A screenshot of what went wrong is worth keeping.
        text.insert_str(0, "Error: ");
    }

    let mut output = Output::from(text);
    for (given, fitted) in images.clone().into_iter().zip(ingest.records(images)) {
        // What cannot be fitted is kept as it came; wave-convert sends a note for it.
        match fitted.or(given) {
            Ok(image) => output.images.push(with_hash(image)),
            Err(failure) => output.text += &format!("\n[Image left out: {}]", failure.for_model()),
        }
    }
    if output.text.is_empty() && output.images.is_empty() {
        output.text = "The tool returned nothing.".into();
    }
    Ok(output)
}

fn decode(base64: &str) -> Result<Image, Failure> {
    let invalid = || Failure::new(Code::Corrupt, "its data is not valid base64", "");
    Data::from_base64(base64)
        .or_else(|| Data::from_url(base64))
        .map(Image::from_data)
        .ok_or_else(invalid)
}
