//! The colour tags of ITU-T H.273, by which an image says that it is HDR.

/// How to read samples that would look far too dark if they were taken for sRGB.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Signal {
    pub primaries: Primaries,
    pub transfer: Transfer,
    /// Otherwise black is 16 and white 235, as in video.
    pub is_full_range: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Primaries {
    Srgb,
    DisplayP3,
    Bt2020,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Transfer {
    Linear,
    Pq,
    Hlg,
}

impl Signal {
    pub(super) const BT2100_PQ: Self =
        Self { primaries: Primaries::Bt2020, transfer: Transfer::Pq, is_full_range: true };

    /// From a `cICP` chunk. `None` for an ordinary image.
    pub(super) fn from_codes([primaries, transfer, _matrix, range]: [u8; 4]) -> Option<Self> {
        let primaries = match primaries {
            9 => Primaries::Bt2020,
            11 | 12 => Primaries::DisplayP3,
            _ => Primaries::Srgb,
        };
        let transfer = match transfer {
            8 => Transfer::Linear,
            16 => Transfer::Pq,
            18 => Transfer::Hlg,
            _ => return None,
        };
        Some(Self { primaries, transfer, is_full_range: range != 0 })
    }

    /// From the `cicp` tag of an ICC profile.
    pub(super) fn from_profile(profile: &[u8]) -> Option<Self> {
        let number = |bytes: &[u8]| Some(u32::from_be_bytes(*bytes.first_chunk()?) as usize);
        let tags = profile.get(132..)?.as_chunks::<12>().0.iter();
        let tag = tags.take(number(&profile[128..])?).find(|tag| tag.starts_with(b"cicp"))?;
        Self::from_codes(*profile.get(number(&tag[4..])?..)?.get(8..)?.first_chunk()?)
    }
}
