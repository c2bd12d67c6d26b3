//! The gate: what is fitted, what becomes a note, and what stops a request.

use image::ImageFormat;

use super::*;
use crate::support::{static_png, swatch};

#[test]
fn an_oversize_image_is_fitted_and_its_file_is_left_alone() {
    let (rig, image) = (Rig::new(), png(9000, 90, 1));
    let body = convert(&rig, &[], user([file(&rig, "a.png", &image), url(&data_url(&image))]));
    assert_eq!(body.holds("9000x90 to 2000x20").sizes(), [(2000, 20); 2]);
    assert!(body.sources().iter().all(|path| std::fs::read(path).unwrap() == image));
}

#[test]
fn an_image_over_the_byte_budget_is_compressed_unless_fitting_is_off() {
    let (rig, image) = (Rig::new(), static_png(1160, 1));
    let record = file(&rig, "a.png", &image);
    let body = convert(&rig, &[], &record);
    assert!(body.urls()[0].len() < 5_242_880 + 30);
    assert_eq!(body.sizes(), [(1160, 1160)]);
    assert!(convert(&rig, &["--no-shrink"], &record).images() == [image]);
}

#[test]
fn old_damage_becomes_notes_and_never_blocks_a_conversation() {
    let (rig, good) = (Rig::new(), png(64, 64, 1));
    let damaged = [
        url("data:image/png;base64,"),
        url("data:image/png;base64,@@@"),
        url(&data_url(b"plain text")),
        url(&data_url(&good[..good.len() - 20])),
        json!({"type": "image", "data": "@@@"}),
        json!({"type": "image_url"}),
        json!({"type": "image", "path": rig.work.join("gone.png")}),
        json!({"type": "error", "code": "corrupt", "message": "was bad"}),
    ];
    let messages = json!([user(damaged.clone()), user([text("now"), url(&data_url(&good))])]);
    let body = convert(&rig, &[], &messages);
    let notes = body.messages()[0]["content"].as_str().unwrap();
    assert_eq!(
        notes.lines().filter(|line| line.starts_with("[Image left out: ")).count(),
        damaged.len()
    );
    assert_eq!(body.holds("gone.png").images(), [good]);

    let chinese = rig
        .command("wave-convert")
        .env("LANG", "zh_CN.UTF-8")
        .write_stdin(messages.to_string())
        .run();
    assert_eq!(chinese.says("文件不存在").record(), *body);
}

#[test]
fn a_bad_bare_record_means_no_request() {
    let rig = Rig::new();
    let good = file(&rig, "good.png", png(4, 4, 1));
    let upstream = json!({"type": "error", "code": "fatal", "message": "earlier", "hint": ""});
    for (bad, code) in [
        (file(&rig, "empty.png", ""), "empty"),
        (upstream, "fatal"),
        (json!({"x": 1}), "bad_record"),
    ] {
        let run = run(&rig, &["--prompt", "hi"], format!("{good}\n{bad}\n")).exits(1);
        assert_eq!(run.record()["code"], code);
        assert_eq!(run.stderr.is_empty(), code == "fatal");
    }
}

#[test]
fn without_fitting_only_the_hard_limit_holds() {
    let (rig, legal) = (Rig::new(), png(8192, 8, 1));
    let unmeasured = &legal[..12];
    let message = user([
        text("kept"),
        file(&rig, "big.png", png(8193, 8, 1)),
        url(&data_url(&png(8, 9000, 1))),
        url(&data_url(&legal)),
        url(&data_url(unmeasured)),
    ]);
    let body = convert(&rig, &["--no-shrink"], message);
    body.holds("kept")
        .holds("big.png: it is 8193x8, over the limit of 8192")
        .holds("8x9000")
        .holds("Crop, split or shrink");
    assert_eq!(body.images(), [&legal, unmeasured]);
}

#[test]
fn hidden_bytes_are_cut_unless_exact() {
    let (rig, image) = (Rig::new(), swatch(ImageFormat::Jpeg));
    let with_video = [&image[..], b"a motion photo's video"].concat();
    let message = user([url(&data_url(&with_video))]);
    for args in [&[][..], &["--no-shrink"]] {
        let body = convert(&rig, args, &message);
        assert!(body.urls()[0].starts_with("data:image/jpeg;"));
        assert_eq!(body.images(), std::slice::from_ref(&image));
    }
    assert_eq!(convert(&rig, &["--exact"], &message).images(), [with_video]);
}

#[test]
fn a_models_image_settings_only_tighten() {
    let rig = Rig::new();
    let message = user([
        file(&rig, "dot.png", png(1, 1, 1)),
        file(&rig, "wide.png", png(3000, 300, 1)),
        file(&rig, "a.webp", swatch(ImageFormat::WebP)),
    ]);
    rig.set(
        "models.seer.image",
        json!({"maxSide": 500, "minSide": 11, "formats": ["PNG", "jpeg", "bmp"]}),
    );
    let body = convert(&rig, &[], &message);
    assert_eq!(body.sizes(), [(11, 11), (500, 50), (40, 30)]);
    assert!(body.urls().iter().all(|url| url.starts_with("data:image/png;")));
    rig.set("models.seer.image", json!({"maxSide": 8000}));
    assert_eq!(convert(&rig, &[], &message).sizes()[1], (2000, 200));
}
