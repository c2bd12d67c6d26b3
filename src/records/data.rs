//! Image bytes, which are base64 on the wire.

use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, LazyLock};

use base64::Engine as _;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use base64::engine::Simd;
use base64::engine::general_purpose::PAD;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::MediaType;

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
static BASE64: LazyLock<Simd> = LazyLock::new(|| Simd::standard(PAD));
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
static BASE64: LazyLock<base64::engine::GeneralPurpose> =
    LazyLock::new(|| base64::engine::GeneralPurpose::new(&base64::alphabet::STANDARD, PAD));

/// The number of base64 characters that `bytes` bytes take.
pub const fn base64_len(bytes: u64) -> u64 {
    bytes.div_ceil(3).saturating_mul(4)
}

/// Shared bytes: a clone copies nothing.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Data(Arc<Vec<u8>>);

impl Data {
    pub fn to_base64(&self) -> String {
        BASE64.encode(&**self)
    }

    pub fn to_url(&self, media_type: MediaType) -> String {
        let mut url = format!("data:{media_type};base64,");
        url.reserve_exact(base64_len(self.len() as u64) as usize);
        BASE64.encode_string(&**self, &mut url);
        url
    }

    /// Also takes the wrapped lines of `base64 FILE`, and missing padding.
    pub fn from_base64(text: &str) -> Option<Self> {
        BASE64
            .decode(text)
            .or_else(|_| data_url::forgiving_base64::decode_to_vec(text.as_bytes()))
            .ok()
            .map(Self::from)
    }

    /// The bytes of a `data:` URL, whatever media type it claims.
    pub fn from_url(url: &str) -> Option<Self> {
        // The general parser goes byte by byte; nearly every image is plain base64.
        let plain = url.split_once(',').filter(|(head, _)| head.ends_with(";base64"));
        plain.and_then(|(_, body)| Self::from_base64(body)).or_else(|| {
            let (bytes, _) = data_url::DataUrl::process(url).ok()?.decode_to_vec().ok()?;
            Some(bytes.into())
        })
    }
}

impl From<Vec<u8>> for Data {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Arc::new(bytes))
    }
}

impl Deref for Data {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Debug for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{} bytes>", self.len())
    }
}

impl Serialize for Data {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_base64())
    }
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Base64Visitor)
    }
}

struct Base64Visitor;

impl de::Visitor<'_> for Base64Visitor {
    type Value = Data;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("base64 text")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Data, E> {
        let data =
            if text.starts_with("data:") { Data::from_url(text) } else { Data::from_base64(text) };
        data.ok_or_else(|| E::custom("`data` is not valid base64"))
    }
}
