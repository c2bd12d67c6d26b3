//! wave-paste.
