//! `--convert`, with the real converters.

mod asking;
mod documents;
mod limits;
mod pictures;

use std::fs;
use std::io::Cursor;

use image::RgbaImage;
use serde_json::{Value, json};
use tiff::encoder::{TiffEncoder, colortype};

use crate::support::{Run, RunExt, Sandbox, programs};

const COLOURS: [[u8; 3]; 3] = [[255, 0, 0], [0, 255, 0], [0, 0, 255]];

/// Puts real programs on the sandbox's PATH. Each run of one adds a line to `calls`.
fn install<const N: usize>(sandbox: &Sandbox, names: [&str; N]) -> Option<()> {
    for (name, program) in names.iter().zip(programs(names)?) {
        let (log, program) = (sandbox.home.join("calls"), program.display());
        sandbox.stand_in(
            name,
            &format!("echo {name} >> '{}'\nexec '{program}' \"$@\"", log.display()),
        );
    }
    Some(())
}

fn calls(sandbox: &Sandbox, name: &str) -> usize {
    let log = fs::read_to_string(sandbox.home.join("calls")).unwrap_or_default();
    log.lines().filter(|line| *line == name).count()
}

fn convert(sandbox: &Sandbox, args: &[&str]) -> Run {
    sandbox.command("wave-paste").arg("--convert").args(args).run()
}

#[track_caller]
fn pixels(record: &Value) -> RgbaImage {
    image::open(record["file"].as_str().unwrap_or_else(|| panic!("{record}"))).unwrap().into_rgba8()
}

fn middle(image: &RgbaImage) -> [u8; 3] {
    let [red, green, blue, _] = image.get_pixel(image.width() / 2, image.height() / 2).0;
    [red, green, blue]
}

/// A PDF whose pages have these attributes and these drawing commands.
fn pdf_of(pages: &[(&str, String)]) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Kids[{kids}]/Count {}>>", pages.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".to_owned(),
    ];
    for (attributes, drawing) in pages {
        let resources = "/Resources<</Font<</F 3 0 R>>>>";
        let contents = objects.len() + 2;
        objects.push(format!(
            "<</Type/Page/Parent 2 0 R{attributes}{resources}/Contents {contents} 0 R>>"
        ));
        objects.push(format!("<</Length {}>>\nstream\n{drawing}\nendstream", drawing.len()));
    }
    let (mut pdf, mut index) = ("%PDF-1.4\n".to_owned(), "0000000000 65535 f \n".to_owned());
    for (number, object) in objects.iter().enumerate() {
        index += &format!("{:010} 00000 n \n", pdf.len());
        pdf += &format!("{} 0 obj\n{object}\nendobj\n", number + 1);
    }
    let (count, start) = (objects.len() + 1, pdf.len());
    let trailer = format!("trailer\n<</Size {count}/Root 1 0 R>>\nstartxref\n{start}\n%%EOF\n");
    format!("{pdf}xref\n0 {count}\n{index}{trailer}").into_bytes()
}

/// Strips of 2000x100 px: red, green, blue and so on, each with a black end from x = 1900.
fn pdf(pages: usize) -> Vec<u8> {
    let page = |number: usize| {
        let [red, green, blue] = COLOURS[number % 3].map(|value| value / 255);
        let drawing = format!("{red} {green} {blue} rg 0 0 200 10 re f 0 g 190 0 10 10 re f");
        ("/MediaBox[0 0 200 10]", drawing)
    };
    pdf_of(&(0..pages).map(page).collect::<Vec<_>>())
}

/// Pages of 8x6 px: red, green, blue and so on.
pub fn tiff(pages: usize) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    for page in 0..pages {
        encoder.write_image::<colortype::RGB8>(8, 6, &COLOURS[page % 3].repeat(48)).unwrap();
    }
    bytes.into_inner()
}

fn svg(attributes: &str, body: &str) -> String {
    let spaces = r#"xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink""#;
    format!("<svg {spaces} {attributes}>{body}</svg>")
}

fn fields(run: &Run, name: &str) -> Value {
    json!(run.records().iter().map(|record| &record[name]).collect::<Vec<_>>())
}

const HEIC_START: &[u8] = b"\0\0\0\x18ftypheic\0\0\0\0mif1heic";
