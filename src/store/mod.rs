//! Everything that wave keeps on disk, all of it private to the user.

pub mod private;
pub mod temp;
