//! Requests that are changed after a refusal.

use super::*;
use crate::support::{Request, static_png, swatch};

fn refusing(refusal: Reply, is_refused: impl Fn(&Request) -> bool + Send + Sync + 'static) -> Rig {
    Rig::start(move |request| if is_refused(request) { refusal.clone() } else { Reply::text("ok") })
}

fn bad_image() -> Reply {
    Reply::error(400, "Failed to load image or audio file")
}

#[test]
fn a_refused_format_goes_again_as_png() {
    for format in [image::ImageFormat::WebP, image::ImageFormat::Gif] {
        let rig =
            refusing(bad_image(), |request| !request.body.urls()[0].starts_with("data:image/png"));
        rig.write("a", swatch(format));
        rig.wave(&["-i", "a", "hi"]).exits(0).says("as PNG");
        assert_eq!((rig.server.count(), rig.server.last().sizes()), (2, vec![(40, 30)]));
    }
}

#[test]
fn a_refused_image_is_left_out_from_then_on_and_the_others_stay() {
    let rig = refusing(bad_image(), |request| {
        request.body.model() == "seer" && request.body.images().contains(&png(4, 4, 2))
    });
    for seed in 1..=3 {
        rig.write(format!("{seed}.png"), png(4, 4, seed));
    }
    rig.wave(&["-m", "eyes", "-i", "1.png", "-i", "2.png", "hi"]).exits(0);
    rig.wave(&["-c", "-i", "3.png", "more"]).exits(0).says("2.png) was refused");
    let calls = rig.server.count();
    rig.wave(&["-c", "again"]).exits(0);
    assert_eq!(rig.server.count(), calls + 1);
    assert_eq!(
        rig.server.last().holds("2.png: the provider refused it").images(),
        [png(4, 4, 1), png(4, 4, 3)]
    );
    rig.wave(&["-c", "-m", "eyes", "and you?"]).exits(0);
    assert_eq!(rig.server.last().images().len(), 3);
}

#[test]
fn a_subagent_never_answers_without_its_image() {
    let rig =
        Rig::script([Reply::agent("vision", "look"), bad_image(), bad_image(), Reply::text("ok")]);
    rig.write("a.png", png(4, 4, 1));
    rig.wave(&["-m", "blind", "-i", "a.png", "hi"]).exits(0);
    assert_eq!(rig.server.models(), ["blind", "eyes", "eyes", "blind"]);
    assert!(rig.server.last().tool_results()[0].contains("refused the image"));
}

#[test]
fn a_413_sheds_the_oldest_images() {
    let rig = refusing(Reply::status(413, "<html><h1>Too Large</h1></html>"), |request| {
        request.size > 150_000
    });
    for seed in 0..4 {
        rig.write(format!("{seed}.png"), static_png(100, seed));
    }
    rig.wave(&["-i", "0.png", "hi"]).exits(0);
    rig.wave(&["-c", "-i", "1.png", "-i", "2.png", "hi"]).exits(0);
    rig.wave(&["-c", "-i", "3.png", "hi"]).exits(0).says("too large");
    assert_eq!(
        rig.server.last().holds("0.png: the request would be too large").images(),
        [2, 3].map(|seed| static_png(100, seed))
    );
}

#[test]
fn a_refusal_that_no_change_cures_ends() {
    for fault in
        [Reply::status(413, ""), bad_image(), Reply::error(400, "x does not support tools")]
    {
        let rig = Rig::script([fault]);
        rig.write("a.png", png(4, 4, 1));
        rig.wave(&["-i", "a.png", "hi"]).exits(1);
        assert!(rig.server.count() <= 2 && rig.stored("conversations").is_empty());
    }
}

#[test]
fn a_field_that_a_server_refuses_is_dropped_or_renamed() {
    for (field, message) in [
        ("tools", "registry/x does not support tools"),
        ("tools", "The tool call is not supported"),
        ("stream_options", "Unrecognized request argument: stream_options"),
        ("max_tokens", "Unsupported parameter: use 'max_completion_tokens' instead"),
    ] {
        let rig =
            refusing(Reply::error(400, message), move |request| request.body.get(field).is_some());
        let run = rig.set("env.WAVE_MAX_OUTPUT_TOKENS", 9).wave(&["hi"]).exits(0);
        assert_eq!(
            (rig.server.count(), run.stderr.contains("without them")),
            (2, field == "tools")
        );
        assert_eq!(
            rig.server.last()
                [if field == "max_tokens" { "max_completion_tokens" } else { "max_tokens" }],
            9
        );
    }
}

#[test]
fn reasoning_that_is_demanded_back_is_supplied_empty() {
    let demand = Reply::error(400, "The `reasoning_content` must be passed back to the API");
    let rig = Rig::script([Reply::read("x"), demand, Reply::text("ok")]);
    rig.wave(&["hi"]).exits(0);
    assert_eq!(rig.server.last().messages()[2]["reasoning_content"], "");
}
