//! Images that take much memory are decoded one at a time, however many threads there are.

use std::sync::{Mutex, MutexGuard};

use super::Structure;
use crate::sync::lock;

/// A 48-megapixel photo takes less, and a progressive one more.
const HEAVY_BYTES: u64 = 100_000_000;

/// For a heavy image, waits until no other is being decoded, and keeps others waiting.
pub fn wait_for_room(found: &Structure) -> Option<MutexGuard<'static, ()>> {
    static HEAVY: Mutex<()> = Mutex::new(());
    (found.decoding_bytes() > HEAVY_BYTES).then(|| lock(&HEAVY))
}
