//! From an image's own colours to sRGB.

use std::array;
use std::sync::Arc;

use moxcms::{ColorProfile, DataColorSpace, Layout, Transform8BitExecutor, TransformOptions};

use crate::images::fault::Fault;
use crate::images::raster::{Channels, multiply};

pub enum Conversion {
    /// The same channels in and out.
    Profile(Arc<Transform8BitExecutor>),
    /// A grey profile: one curve, which leaves alpha alone.
    Curve(Box<[u8; 256]>, Channels),
    /// CMYK to RGB, by the profile if there is one.
    Inks(Option<Arc<Transform8BitExecutor>>),
}

impl Conversion {
    /// `None` for sRGB. A profile that is broken or for other channels is ignored, as viewers do.
    pub fn new(channels: Channels, profile: Option<&[u8]>) -> Option<Self> {
        let profile = profile.and_then(|bytes| ColorProfile::new_from_slice(bytes).ok());
        let transform = |space, from, to| {
            let profile = profile.as_ref().filter(|profile| profile.color_space == space)?;
            let options = TransformOptions::default();
            profile.create_transform_8bit(from, &ColorProfile::new_srgb(), to, options).ok()
        };
        if channels == Channels::Cmyk {
            return Some(Self::Inks(transform(DataColorSpace::Cmyk, Layout::Rgba, Layout::Rgb)));
        }
        if let Some(transform) = transform(DataColorSpace::Gray, Layout::Gray, Layout::Rgb) {
            let mut rgb = [0; 256 * 3];
            transform.transform(&array::from_fn::<_, 256, _>(|grey| grey as u8), &mut rgb).ok()?;
            return Some(Self::Curve(Box::new(array::from_fn(|grey| rgb[grey * 3 + 1])), channels));
        }
        let layout = match channels {
            Channels::Rgb => Layout::Rgb,
            Channels::Rgba => Layout::Rgba,
            _ => return None,
        };
        let transform = transform(DataColorSpace::Rgb, layout, layout)?;
        changes_colours(&*transform).then_some(Self::Profile(transform))
    }

    /// Converts `from`, which it may overwrite, into `to`.
    pub fn apply(&self, from: &mut [u8], to: &mut Vec<u8>) -> Result<(), Fault> {
        let is_cmyk = matches!(self, Self::Inks(_));
        to.resize(if is_cmyk { from.len() / 4 * 3 } else { from.len() }, 0);
        match self {
            Self::Profile(transform) => transform.transform(from, to).map_err(Fault::damaged)?,
            Self::Curve(curve, channels) => {
                for (at, (to, &from)) in to.iter_mut().zip(&*from).enumerate() {
                    let is_alpha = *channels == Channels::Rgba && at % 4 == 3;
                    *to = if is_alpha { from } else { curve[usize::from(from)] };
                }
            }
            Self::Inks(Some(transform)) => {
                from.iter_mut().for_each(|ink| *ink = !*ink);
                transform.transform(from, to).map_err(Fault::damaged)?;
            }
            Self::Inks(None) => {
                for (to, &[c, m, y, k]) in to.as_chunks_mut().0.iter_mut().zip(from.as_chunks().0) {
                    *to = [c, m, y].map(|paper| multiply(paper, k));
                }
            }
        }
        Ok(())
    }
}

/// Most embedded profiles are sRGB under one of its many names, and can be skipped.
fn changes_colours(transform: &Transform8BitExecutor) -> bool {
    let mut random = fastrand::Rng::with_seed(0);
    let probe: [u8; 12 * 64] = array::from_fn(|_| random.u8(..));
    let mut converted = probe;
    transform.transform(&probe, &mut converted).is_ok()
        && probe.iter().zip(converted).any(|(before, after)| before.abs_diff(after) > 2)
}
