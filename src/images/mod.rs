//! Images: what their bytes say, whether they decode, and how they come to fit a budget.
//!
//! `container` and `structure` read a file without decoding it. Pixels flow one way:
//! `decode` yields rows, `render` scales them in bands, `encode` compresses each band, and `fit`
//! decides what to ask of them.

mod band_pool;
mod budget;
mod container;
mod decode;
mod draw;
mod encode;
mod fault;
mod fit;
mod load;
mod memory;
mod raster;
mod render;
mod structure;
mod unsupported;

pub use self::budget::{Budget, HARD_SIDE_LIMIT, MAX_FILE_BYTES, MAX_PIXELS};
pub use self::container::png::chunk as png_chunk;
pub use self::container::{header_size, media_type, strip};
pub use self::decode::verify;
pub use self::draw::{Canvas, Graphics};
pub use self::fault::check_length;
pub use self::fit::{Fit, Fitted, MAX_SLICES};
pub use self::load::{load, read};
pub use self::structure::{Structure, inspect};
pub use self::unsupported::{OtherFormat, is_image_file};
