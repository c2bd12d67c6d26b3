//! From HDR to sRGB: the white of a page becomes white, and what is brighter is rolled off.

use super::{Channels, Fault, Rows, Source};
use crate::images::container::{Primaries, Signal, Transfer};

/// The white of text and graphics in an HDR picture, by ITU-R BT.2408.
const WHITE_NITS: f32 = 203.0;
/// The display that HLG is read for.
const HLG_PEAK_NITS: f32 = 1000.0;
/// Light up to this share of white is kept as it is. The rest of the range holds all above it.
const KNEE: f32 = 0.8;
/// The steps of light that are told apart on the way to eight bits.
const STEPS: usize = 1 << 14;

/// The bits of each sample in a source's rows.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Eight,
    /// The high byte first.
    Sixteen,
}

/// Reads the image twice, since how far to roll off depends on its brightest pixel.
pub fn to_srgb<'a>(
    open: impl Fn() -> Result<Source<'a>, Fault>,
    depth: Depth,
    signal: Signal,
) -> Result<Source<'a>, Fault> {
    let source = open()?;
    if source.channels == Channels::Cmyk {
        return Ok(source);
    }
    let reader = Reader::new(signal, depth, source.channels);
    let mut peak = 0.0;
    let brightest = |row: &[u8]| {
        let visible = reader.pixels(row).filter(|&(_, alpha)| alpha > 0);
        peak = visible.flat_map(|(light, _)| light).fold(peak, f32::max);
    };
    source.watched(brightest).drain()?;

    let source = open()?;
    let gamma = (0..=STEPS).map(|step| srgb_sample(step as f32 / STEPS as f32)).collect();
    let rows = Box::new(Mapped { rows: source.rows, reader, peak, gamma, row: Vec::new() });
    Ok(Source { profile: None, rows, ..source })
}

/// Turns samples into light with sRGB's primaries, where white is 1.
struct Reader {
    signal: Signal,
    depth: Depth,
    channels: Channels,
    /// For each value of a sample.
    light: Vec<f32>,
}

impl Reader {
    fn new(signal: Signal, depth: Depth, channels: Channels) -> Self {
        let (most, video_step) = if depth == Depth::Eight { (255, 1.0) } else { (65_535, 256.0) };
        let light = (0..=most).map(|sample| {
            let share = match signal.is_full_range {
                true => sample as f32 / most as f32,
                false => ((sample as f32 / video_step - 16.0) / 219.0).clamp(0.0, 1.0),
            };
            match signal.transfer {
                Transfer::Linear => share,
                Transfer::Pq => pq_nits(share) / WHITE_NITS,
                Transfer::Hlg => hlg_scene_light(share),
            }
        });
        Self { signal, depth, channels, light: light.collect() }
    }

    /// Each pixel's light and alpha.
    fn pixels(&self, row: &[u8]) -> impl Iterator<Item = ([f32; 3], u8)> {
        let bytes = if self.depth == Depth::Eight { 1 } else { 2 };
        row.chunks_exact(bytes * self.channels.count()).map(move |pixel| {
            let mut light = [0, 1, 2].map(|channel| {
                let at = if self.channels == Channels::Grey { 0 } else { channel * bytes };
                let sample =
                    pixel[at..at + bytes].iter().fold(0, |n, &byte| n << 8 | usize::from(byte));
                self.light[sample]
            });
            if self.signal.transfer == Transfer::Hlg {
                let luminance = dot([0.2627, 0.6780, 0.0593], light);
                let gain = luminance.powf(0.2) * HLG_PEAK_NITS / WHITE_NITS;
                light = light.map(|light| light * gain);
            }
            let light =
                to_srgb_primaries(self.signal.primaries).map(|row| dot(row, light).max(0.0));
            (light, pixel.get(3 * bytes).copied().unwrap_or(u8::MAX))
        })
    }
}

struct Mapped<'a> {
    rows: Box<dyn Rows + 'a>,
    reader: Reader,
    peak: f32,
    /// The sRGB sample for each step of light.
    gamma: Vec<u8>,
    row: Vec<u8>,
}

impl Rows for Mapped<'_> {
    fn next(&mut self) -> Result<&[u8], Fault> {
        self.row.clear();
        for (light, alpha) in self.reader.pixels(self.rows.next()?) {
            // One factor for all three keeps the hue.
            let factor = roll_off(light.into_iter().fold(0.0, f32::max), self.peak) * STEPS as f32;
            let [r, g, b] = light.map(|it| self.gamma[((it * factor + 0.5) as usize).min(STEPS)]);
            self.row.extend_from_slice(&[r, g, b, alpha][..self.reader.channels.count()]);
        }
        Ok(&self.row)
    }

    fn finish(&mut self) -> Result<(), Fault> {
        self.rows.finish()
    }
}

/// The factor for `light`, by a curve that leaves the knee smoothly and takes `peak` to 1.
fn roll_off(light: f32, peak: f32) -> f32 {
    if light <= KNEE || peak <= 1.0 {
        return 1.0;
    }
    let [over, most] = [light, peak].map(|light| (light - KNEE) / (1.0 - KNEE));
    (KNEE + (1.0 - KNEE) * over * (1.0 + over / (most * most)) / (1.0 + over)) / light
}

/// SMPTE ST 2084.
fn pq_nits(signal: f32) -> f32 {
    let power = signal.powf(32.0 / 2523.0);
    let ratio = (power - 107.0 / 128.0).max(0.0) / (2413.0 / 128.0 - 2392.0 / 128.0 * power);
    10_000.0 * ratio.powf(8192.0 / 1305.0)
}

/// ITU-R BT.2100.
fn hlg_scene_light(signal: f32) -> f32 {
    if signal <= 0.5 {
        signal * signal / 3.0
    } else {
        (((signal - 0.559_910_7) / 0.178_832_77).exp() + 0.284_668_92) / 12.0
    }
}

fn srgb_sample(light: f32) -> u8 {
    let share =
        if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    (255.0 * share).round() as u8
}

fn to_srgb_primaries(from: Primaries) -> [[f32; 3]; 3] {
    match from {
        Primaries::Srgb => [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
        Primaries::DisplayP3 => {
            [[1.2249, -0.2249, 0.0], [-0.0421, 1.0421, 0.0], [-0.0196, -0.0786, 1.0982]]
        }
        Primaries::Bt2020 => {
            [[1.6605, -0.5876, -0.0729], [-0.1246, 1.1329, -0.0083], [-0.0181, -0.1006, 1.1187]]
        }
    }
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
