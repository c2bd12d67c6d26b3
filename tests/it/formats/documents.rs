//! PDF and TIFF: one record a page.

use std::process::Command;

use tiff::encoder::Rational;
use tiff::tags::{ResolutionUnit, Tag};

use super::*;
use crate::support::files_in;

#[test]
fn each_page_is_a_record_that_names_the_original() {
    let sandbox = Sandbox::new();
    let Some(()) = install(&sandbox, ["pdftoppm", "pdfinfo"]) else { return };
    for (name, bytes) in [("-a $(b) %d.pdf", pdf(3)), ("scan[1]", tiff(3))] {
        let path = sandbox.write(name, bytes);
        let run = convert(&sandbox, &["--", name]).exits(0);
        assert_eq!(fields(&run, "page"), json!([1, 2, 3]));
        assert_eq!(fields(&run, "pages"), json!([3, 3, 3]));
        assert_eq!(fields(&run, "path"), json!([path, path, path]));
        let colours: Vec<_> = run.records().iter().map(|record| middle(&pixels(record))).collect();
        assert_eq!(colours, COLOURS);

        let fitted = sandbox.command("wave-shrink").write_stdin(run.stdout).run().exits(0);
        assert_eq!(fields(&fitted, "page"), json!([1, 2, 3]));
        assert_eq!(fitted.records()[2]["path"], json!(path));
        assert_eq!(
            fields(&convert(&sandbox, &["--pages", "2-", "--", name]), "page"),
            json!([2, 3])
        );
        convert(&sandbox, &["--pages", "4", "--", name]).exits(1).says("last page is 3");
    }
}

#[test]
fn a_page_is_converted_once_until_its_file_changes() {
    let sandbox = Sandbox::new();
    let Some(()) = install(&sandbox, ["pdftoppm", "pdfinfo"]) else { return };
    sandbox.write("a.pdf", pdf(2));
    let first = convert(&sandbox, &["a.pdf"]).exits(0);
    assert_eq!(convert(&sandbox, &["a.pdf"]).records(), first.records());
    assert_eq!(calls(&sandbox, "pdftoppm"), 2);
    fs::write(first.records()[0]["file"].as_str().unwrap(), "damaged").unwrap();
    assert_eq!(middle(&pixels(&convert(&sandbox, &["a.pdf"]).records()[0])), COLOURS[0]);
    sandbox.write("a.pdf", pdf(1));
    convert(&sandbox, &["a.pdf"]).exits(0);
    assert_eq!(calls(&sandbox, "pdftoppm"), 4);
}

#[test]
fn piped_bytes_are_converted_and_inline_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    let piped = |args: &[&str]| {
        sandbox.command("wave-paste").args(args).write_stdin(tiff(2)).run().exits(0).records()
    };
    let inline = piped(&["--convert", "--inline", "-"]);
    assert!(inline.iter().all(|page| page["data"].is_string() && page["path"].is_null()));
    assert_eq!((inline.len(), files_in(&sandbox.tmp).len()), (2, 0));
    let saved = piped(&["--convert", "-"]);
    assert_eq!(fs::read(saved[1]["path"].as_str().unwrap()).unwrap(), tiff(2));
    assert_eq!(middle(&pixels(&saved[1])), COLOURS[1]);
}

#[test]
fn a_page_is_what_a_viewer_shows() {
    let sandbox = Sandbox::new();
    let Some(()) = install(&sandbox, ["pdftoppm", "pdfinfo"]) else { return };
    let half_red = || "1 0 0 rg 100 0 100 10 re f".to_owned();
    let cropped = ("/MediaBox[0 0 200 10]/CropBox[0 0 90 10]", half_red());
    sandbox.write("a.pdf", pdf_of(&[cropped, ("/MediaBox[0 0 200 10]/Rotate 90", half_red())]));
    let pages = convert(&sandbox, &["a.pdf"]).exits(0).records();
    assert!(pixels(&pages[0]).pixels().all(|pixel| pixel.0 == [255; 4]));
    assert_eq!(pixels(&pages[1]).dimensions(), (100, 2000));
}

#[test]
fn small_print_is_readable_once_fitted() {
    let sandbox = Sandbox::new();
    let Some(()) = install(&sandbox, ["pdftoppm", "pdfinfo"]) else { return };
    let Some([tesseract]) = programs(["tesseract"]) else { return };
    let words = "Payment falls due within thirty days";
    let drawing = format!("BT /F 6 Tf 72 700 Td ({words}) Tj ET");
    sandbox.write("a.pdf", pdf_of(&[("/MediaBox[0 0 595 842]", drawing)]));
    let page = convert(&sandbox, &["a.pdf"]).exits(0).stdout;
    let fitted = sandbox.command("wave-shrink").arg("--raw").write_stdin(page).run().exits(0);
    let mut ocr = Command::new(tesseract);
    ocr.env("OMP_THREAD_LIMIT", "1").arg(sandbox.write("page.png", fitted.stdout)).arg("-");
    assert_eq!(String::from_utf8(ocr.output().unwrap().stdout).unwrap().trim(), words);
}

#[test]
fn a_thumbnail_is_no_page_and_a_fax_is_not_squashed() {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new_big(&mut bytes).unwrap();
    let mut thumbnail = encoder.new_image::<colortype::Gray8>(2, 2).unwrap();
    thumbnail.encoder().write_tag(Tag::NewSubfileType, 1u32).unwrap();
    thumbnail.write_data(&[0; 4]).unwrap();
    let mut fax = encoder.new_image::<colortype::Gray8>(20, 10).unwrap();
    fax.resolution(ResolutionUnit::Inch, Rational { n: 204, d: 1 });
    fax.y_resolution(Rational { n: 98, d: 1 });
    fax.write_data(&[200; 200]).unwrap();

    let sandbox = Sandbox::new();
    sandbox.write("fax.tif", bytes.into_inner());
    let record = convert(&sandbox, &["fax.tif"]).exits(0).record();
    assert_eq!((&record["page"], pixels(&record).dimensions()), (&json!(1), (20, 20)));
}

#[test]
fn a_folder_gives_its_pdfs_only_on_request() {
    let sandbox = Sandbox::new();
    let Some(()) = install(&sandbox, ["pdftoppm", "pdfinfo"]) else { return };
    sandbox.write("in/a.pdf", pdf(2));
    sandbox.write("in/b.txt", "notes");
    sandbox.command("wave-paste").arg("in").run().exits(1).says("--convert");
    assert_eq!(fields(&convert(&sandbox, &["in"]).exits(0), "page"), json!([1, 2]));
}
