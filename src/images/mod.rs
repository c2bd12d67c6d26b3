//! Images: what their bytes say, whether they decode, and how they come to fit a budget.

mod budget;
mod container;
mod fault;
mod foreign;
mod load;
mod location;
mod structure;

pub use self::budget::{Budget, HARD_SIDE_LIMIT};
pub use self::container::{header_size, media_type};
pub use self::foreign::is_image_file;
pub use self::load::load;
pub use self::location::strip;
pub use self::structure::{Structure, inspect};
