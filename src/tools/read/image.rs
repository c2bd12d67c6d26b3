//! An image, a document's pages, or a region of one, fitted.

use crate::filters::{Ingest, transcoding};
use crate::images::OtherFormat;
use crate::paste::Sniffed;
use crate::records::{Code, Failure, Image, Region};
use crate::tools::confinement::{OpenFile, Opened};
use crate::tools::read_scope::Target;
use crate::tools::{Output, ReadScope};
use crate::transcode::PageRange;

/// Of a document whose page is not named.
const FIRST_PAGES: PageRange = PageRange { first: 1, last: 8 };
const STORED_COPY: &str =
    "The file is gone or has changed since it was attached; this is the stored copy.";

/// What is asked of an image. The default is all of it.
#[derive(Clone, Copy, Default)]
pub struct ImagePart {
    pub page: Option<u32>,
    pub region: Option<Region>,
}

/// The images of the file that `typed` names, if it is within `scope`.
pub fn images_at(
    typed: &str,
    part: ImagePart,
    scope: &ReadScope,
    ingest: &Ingest,
) -> Result<Output, Failure> {
    read(scope.resolve(typed, part)?, part, ingest.clone())
}

pub(super) fn read(target: Target, part: ImagePart, mut ingest: Ingest) -> Result<Output, Failure> {
    ingest.fit.crop = part.region;
    let is_stale =
        matches!(&target, Target::Stored(pages) if pages.iter().any(|it| it.path.is_some()));
    let images: Result<_, _> = match (target, part.region) {
        (Target::Fresh(Opened::File(file)), _) => return read_file(file, part, &ingest),
        (Target::Fresh(Opened::Folder(path)), _) => {
            Err(Failure::new(Code::Unreadable, "this is a folder", "Name a file.").at(&path))
        }
        (Target::Attached(images) | Target::Stored(images), None) => Ok(images),
        (Target::Attached(images), Some(_)) => {
            // If it is in another format, the user has had it converted once already.
            ingest.convert = true;
            let original = |Image { path, page, .. }| Image { path, page, ..Image::default() };
            images.into_iter().take(1).map(|image| ingest.one(original(image))).collect()
        }
        (Target::Stored(images), Some(region)) => images
            .into_iter()
            .take(1)
            .map(|it| zoom_into_copy(it, region, ingest.clone()))
            .collect(),
    };
    Ok(Output { text: if is_stale { STORED_COPY.into() } else { String::new() }, images: images? })
}

/// The filters get the bytes of the file that was checked, and not a name to look up again.
fn read_file(file: OpenFile, part: ImagePart, ingest: &Ingest) -> Result<Output, Failure> {
    let path = file.path.clone();
    let data = Sniffed::open(file.into_picture()).and_then(Sniffed::into_file);
    let data = data.map_err(|error| Failure::io(&path, &error))?.map_err(|it| it.at(&path))?;
    let image = Image { path: path.to_str().map(Into::into), ..Image::from_data(data) };
    if !ingest.convert || OtherFormat::of_record(&image).is_none() {
        return Ok(Output { images: vec![ingest.one(image)?], ..Output::default() });
    }
    let page = part.page.or(part.region.and(Some(1)));
    let pages = transcoding::pages(ingest, &image, page.map_or(FIRST_PAGES, PageRange::only));
    let images: Vec<_> = ingest.records(pages).into_iter().collect::<Result<_, _>>()?;
    let text = match images.last().and_then(|last| last.page.zip(last.pages)) {
        Some((last, count)) if last < count && part.page.is_none() => {
            format!("This ends with page {last} of {count}. Give `page` for any other.")
        }
        _ => String::new(),
    };
    Ok(Output { text, images })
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
        page: copy.page,
        pages: copy.pages,
        ..Image::default()
    })?;
    let original = copy.original.or(zoomed.original);
    Ok(Image { region: Some(Region { x, y, width, height }), original, ..zoomed })
}
