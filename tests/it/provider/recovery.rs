//! Requests that are changed after a refusal.

use super::*;
use crate::support::{static_png, swatch};

fn bad_image() -> Reply {
    Reply::error(400, "Failed to load image or audio file")
}

fn too_many(most: usize) -> Reply {
    Reply::error(400, &format!("At most {most} image(s) may be provided in one prompt."))
}

/// Writes `1.png` and so on, each a different small image.
fn write_images(rig: &Rig, count: u8) {
    (1..=count).for_each(|seed| drop(rig.write(format!("{seed}.png"), png(4, 4, seed))));
}

/// Whether the slices' captions leave no row of a page out.
fn covers(seen: &Seen, height: u32) -> bool {
    let number = |line: &str, name| -> u32 {
        line.split_once(name).unwrap().1.split([',', ' ']).next().unwrap().parse().unwrap()
    };
    let slices = seen.texts.iter().filter(|line| line.starts_with("[Slice "));
    slices.fold(0, |end, line| {
        if number(line, "y=") <= end { number(line, "y=") + number(line, "height=") } else { 0 }
    }) == height
}

#[test]
fn a_refused_format_goes_again_as_png() {
    for (format, refusal) in [
        (image::ImageFormat::WebP, bad_image()),
        (image::ImageFormat::WebP, Reply::error(400, "does not support image/webp")),
        (image::ImageFormat::Gif, riddle()),
    ] {
        let rig = refusing("chat", move |seen| {
            (!seen.images[0].starts_with(b"\x89PNG")).then(|| refusal.clone())
        });
        rig.write("a", swatch(format));
        rig.wave(&["-i", "a", "hi"]).exits(0).says("as PNG").says("image.formats");
        assert_eq!((rig.server.count(), last(&rig).sizes()), (2, vec![(40, 30)]));
    }
}

#[test]
fn a_new_image_that_is_refused_fails_the_question_and_spoils_no_other() {
    for (dialect, refusal) in DIALECTS.into_iter().zip([bad_image(), riddle(), bad_image()]) {
        let rig = refusing(dialect, move |seen| {
            seen.images.contains(&png(4, 4, 2)).then(|| refusal.clone())
        });
        write_images(&rig, 3);
        rig.wave(&["-i", "1.png", "hi"]).exits(0);
        assert_eq!(rig.wave(&["-c", "-i", "2.png", "-i", "3.png", "these"]).exits(1).text(), "");
        let requests = rig.server.count();
        rig.wave(&["-c", "more"]).exits(0);
        assert!(requests <= 9 && rig.server.count() == requests + 1);
        assert_eq!(last(&rig).images, [png(4, 4, 1)]);
    }
}

#[test]
fn an_old_image_is_left_out_once_it_has_been_refused_alone_and_the_others_stay() {
    for (dialect, refusal) in DIALECTS.into_iter().zip([bad_image(), riddle(), bad_image()]) {
        let is_refused =
            |seen: &Seen| seen.model() == "seer" && seen.images.contains(&png(4, 4, 2));
        let rig = refusing(dialect, move |seen| is_refused(seen).then(|| refusal.clone()));
        write_images(&rig, 3);
        rig.wave(&["-m", "eyes", "-i", "1.png", "-i", "2.png", "hi"]).exits(0);
        rig.wave(&["-c", "-m", "seer", "-i", "3.png", "more"])
            .exits(0)
            .says("2.png) was refused")
            .says("/restore 2");
        assert!(
            rig.server.requests().iter().any(|request| Seen::of(request).images == [png(4, 4, 2)])
        );
        let requests = rig.server.count();
        rig.wave(&["-c", "-m", "seer", "again"]).exits(0);
        assert_eq!(rig.server.count(), requests + 1);
        assert_eq!(
            last(&rig).holds("2.png: the provider refused it").images,
            [png(4, 4, 1), png(4, 4, 3)]
        );
        rig.wave(&["-c", "-m", "eyes", "and you?"]).exits(0);
        assert_eq!(last(&rig).images.len(), 3);
    }
}

#[test]
fn one_bad_image_is_found_among_many_whatever_the_error() {
    for refusal in [bad_image(), riddle(), Reply::status(403, "<title>Attention required</title>")]
    {
        let is_refused =
            |seen: &Seen| seen.model() == "seer" && seen.images.contains(&png(900, 600, 6));
        let rig = refusing("chat", move |seen| is_refused(seen).then(|| refusal.clone()));
        (1..=8).for_each(|seed| drop(rig.write(format!("in/{seed}.png"), png(900, 600, seed))));
        rig.wave(&["-m", "eyes", "-i", "in", "hi"]).exits(0);
        rig.wave(&["-c", "-m", "seer", "more"]).exits(0).says("6.png) was refused");
        assert!(rig.server.count() <= 9 && last(&rig).images.len() == 7);
    }
}

#[test]
fn a_passing_refusal_costs_no_image() {
    for refusal in [bad_image(), riddle()] {
        let rig =
            refusing("chat", move |seen| [0, 2].contains(&seen.number).then(|| refusal.clone()));
        let image = png(1920, 1080, 1);
        rig.write("a.png", &image);
        for args in [&["-i", "a.png", "hi"][..], &["-c", "more"], &["-c", "again"]] {
            rig.wave(args).exits(0);
            assert!(last(&rig).images == [image.clone()]);
        }
    }
}

#[test]
fn a_subagent_never_answers_without_its_image() {
    let rig = Rig::start(|request| match (request.body.model(), request.number) {
        ("eyes", _) => bad_image(),
        (_, 0) => Reply::agent("vision", "look"),
        _ => Reply::text("ok"),
    });
    rig.write("a.png", png(4, 4, 1));
    let run = rig.wave(&["-m", "blind", "-i", "a.png", "hi"]).exits(1).says("refused the image");
    assert_eq!(run.text(), "");
    assert_eq!(rig.wave(&["-c", "next"]).exits(0).text(), "ok\n");
    assert_eq!(
        rig.wave(&["-m", "blind", "--auto-describe", "-i", "a.png", "hi"]).exits(1).text(),
        ""
    );
}

#[test]
fn a_page_is_covered_as_well_as_a_cap_on_images_allows() {
    let cases = [("chat", Some(too_many(4))), ("messages", Some(riddle())), ("responses", None)];
    for (dialect, refusal) in cases {
        let is_declared = refusal.is_none();
        let rig = refusing(dialect, move |seen| refusal.clone().filter(|_| seen.images.len() > 4));
        rig.set("models.seer.image.maxImages", if is_declared { 4 } else { 100 })
            .write("page.png", png(300, 12000, 1));
        let run = rig.wave(&["-i", "page.png", "Which line?"]).exits(0).says("4 slices");
        assert_eq!(run.stderr.contains("image.maxImages"), !is_declared);
        let seen = last(&rig);
        assert!(seen.holds("slices stand in").images.len() == 4 && covers(&seen, 12000));
        assert!(seen.texts.last().unwrap().ends_with("Which line?"));
    }
}

#[test]
fn under_a_cap_the_oldest_images_become_notes_and_new_ones_never() {
    for (dialect, refusal) in DIALECTS.into_iter().zip([too_many(4), riddle(), too_many(4)]) {
        let rig = rig_in(dialect, move |seen| match seen.texts.last().unwrap().as_str() {
            _ if seen.images.len() > 4 => refusal.clone(),
            "read six" => {
                seen.reply(Say::read(["1.png", "2.png", "3.png", "4.png", "5.png", "6.png"]))
            }
            _ => seen.reply(Say::text("ok")),
        });
        write_images(&rig, 6);
        rig.wave(&["start"]).exits(0);
        for seed in 1..=6 {
            rig.wave(&["-c", "-i", &format!("{seed}.png"), "this"]).exits(0);
            assert!(last(&rig).images.ends_with(
                &[png(4, 4, seed.max(2) - 1), png(4, 4, seed)][usize::from(seed == 1)..]
            ));
        }
        last(&rig).holds("1.png: the");
        rig.wave(&["-c", "read six"]).exits(0);
        assert!(last(&rig).images.ends_with(&[png(4, 4, 5), png(4, 4, 6)]));
        rig.wave(&["-c", "more"]).exits(0);
        let five = ["1.png", "2.png", "3.png", "4.png", "5.png"].map(|name| ["-i", name]).concat();
        assert_eq!(rig.wave(&[&five[..], &["-c", "all"]].concat()).exits(1).text(), "");
    }
}

#[test]
fn in_a_batch_one_images_trouble_costs_the_next_nothing() {
    let limits: [fn(&Seen) -> Option<Reply>; 4] = [
        |seen| (seen.images.len() > 4).then(|| Reply::error(413, "too many images")),
        |seen| (seen.images.len() > 4).then(riddle),
        |seen| (seen.size > 300_000).then(|| Reply::status(413, "")),
        |seen| (seen.size > 300_000).then(riddle),
    ];
    for limit in limits {
        let (rig, shot) = (refusing("chat", limit), png(1920, 1080, 3));
        for (name, bytes) in
            [("a.png", &png(300, 12000, 1)), ("b.png", &static_png(300, 2)), ("c.png", &shot)]
        {
            rig.write(name, bytes);
        }
        rig.wave(&["describe", "-j", "1", "a.png", "b.png", "c.png"]).exits(0);
        assert!(last(&rig).images == [shot]);
    }
}

#[test]
fn a_limit_that_was_met_once_is_not_met_again() {
    let rig = refusing("chat", |seen| (seen.images.len() > 4).then(|| too_many(4)));
    (1..=3).for_each(|seed| drop(rig.write(format!("{seed}.png"), png(300, 12000, seed))));
    rig.wave(&["describe", "-j", "1", "."]).exits(0);
    assert_eq!(rig.server.count(), 4);
}

#[test]
fn a_413_leaves_out_the_oldest_images() {
    let rig = refusing("chat", |seen| {
        (seen.size > 150_000).then(|| Reply::status(413, "<h1>Too Large</h1>"))
    });
    (0..4).for_each(|seed| drop(rig.write(format!("{seed}.png"), static_png(100, seed))));
    rig.wave(&["-i", "0.png", "hi"]).exits(0);
    rig.wave(&["-c", "-i", "1.png", "-i", "2.png", "hi"]).exits(0);
    rig.wave(&["-c", "-i", "3.png", "hi"]).exits(0).says("too large").says("maxRequestBytes");
    assert_eq!(
        last(&rig).holds("0.png: the request would be too large").images,
        [2, 3].map(|seed| static_png(100, seed))
    );
}

#[test]
fn a_refusal_that_no_change_cures_ends_within_eight_requests() {
    let refusals = [
        Reply::status(413, ""),
        bad_image(),
        riddle(),
        too_many(2),
        Reply::error(400, "x does not support tools"),
    ];
    for refusal in refusals {
        let rig = Rig::script([Reply::text("ok"), refusal]);
        rig.write("a.png", png(900, 5000, 1));
        rig.wave(&["-i", "a.png", "hi"]).exits(0);
        let before = read_text(&rig.stored("conversations")[0]);
        rig.wave(&["-c", "-i", "a.png", "hi"]).exits(1);
        assert!(rig.server.count() <= 9 && read_text(&rig.stored("conversations")[0]) == before);
    }
}

#[test]
fn an_old_image_that_makes_a_server_fail_blocks_no_turn() {
    for refusal in [
        Reply::error(500, "Interner Fehler").soon(),
        Reply::error(400, "does not support image input"),
    ] {
        let rig = refusing("chat", move |seen| {
            (seen.model() == "seer" && !seen.images.is_empty()).then(|| refusal.clone())
        });
        write_images(&rig, 1);
        rig.wave(&["-m", "eyes", "-i", "1.png", "hi"]).exits(0);
        rig.wave(&["-c", "-m", "seer", "more"]).exits(0).says("earlier images");
        assert!(rig.server.count() <= 9);
    }
}

#[test]
fn a_filter_that_stops_each_reply_for_old_text_blocks_no_turn() {
    let rig = rig_in("messages", |seen| {
        match seen.model() == "seer" && seen.text().contains("forbidden") {
            true => seen.reply(Say { finish: Some("refusal"), ..Say::default() }),
            false => seen.reply(Say::text("ok")),
        }
    });
    rig.wave(&["-m", "eyes", "forbidden"]).exits(0);
    rig.wave(&["-c", "-m", "seer", "next"]).exits(0).says("left out");
}

#[test]
fn a_filter_that_stops_replies_after_some_text_costs_one_turn() {
    for (dialect, finish) in
        DIALECTS.into_iter().zip(["content_filter", "refusal", "content_filter"])
    {
        let rig = rig_in(dialect, move |seen| match seen.images.contains(&png(4, 4, 1)) {
            true => seen.reply(Say { finish: Some(finish), ..Say::text("Well") }),
            false => seen.reply(Say::text("ok")),
        });
        write_images(&rig, 1);
        assert_eq!(rig.wave(&["-i", "1.png", "hi"]).exits(1).text(), "Well\n");
        for _ in 0..2 {
            assert_eq!(rig.wave(&["-c", "next"]).exits(0).text(), "ok\n");
        }
    }
}

#[test]
fn old_text_blocks_no_turn_whatever_the_fault_seems_to_be() {
    for fault in [
        Reply::error(400, "Over the 3000 allowed for this API key"),
        Reply::error(422, "Invalid input: Why is the model not found?"),
        Reply::error(402, "Prompt tokens limit exceeded"),
        Reply::error(429, "Reduce the prompt length").soon(),
        Reply::error(503, "unavailable").soon(),
        Reply::error(504, "timeout").soon(),
        Reply::status(200, "<html><title>Blocked</title></html>"),
        Reply::stream([], "length"),
        Reply::stream([], "model_context_window_exceeded"),
        Reply::stream([], "stop"),
    ] {
        let rig = refusing("chat", move |seen| {
            (seen.model() == "seer" && seen.text().len() > 5000).then(|| fault.clone())
        });
        rig.wave(&["-m", "eyes", &"word ".repeat(2000)]).exits(0);
        rig.wave(&["-c", "-m", "seer", "next"]).exits(0);
    }
}

#[test]
fn a_wrong_setting_costs_a_conversation_one_short_request_more() {
    let rig = Rig::script([Reply::text("ok"), Reply::error(400, "API key not valid")]);
    rig.wave(&["hi"]).exits(0);
    rig.wave(&["-c", "next"]).exits(2).says("WAVE_API_KEY");
    assert_eq!(rig.server.count(), 3);
}

#[test]
fn a_cap_on_images_in_the_words_of_a_blind_model_is_met() {
    let rig = refusing("chat", |seen| {
        (seen.images.len() > 2).then(|| Reply::error(400, "does not support image counts above 2"))
    });
    write_images(&rig, 3);
    rig.wave(&["-i", "1.png", "-i", "2.png", "hi"]).exits(0);
    rig.wave(&["-c", "-i", "3.png", "next"]).exits(0);
    assert!(last(&rig).images.contains(&png(4, 4, 3)));
}

#[test]
fn a_key_in_a_question_is_neither_sent_nor_stored() {
    let rig = Rig::new();
    rig.set("env.WAVE_API_KEY", "sk-secret-1234");
    rig.wave(&["why does KEY=sk-secret-1234 fail?"]).exits(0);
    rig.wave(&["-c", "next"]).exits(0);
    for number in 0..2 {
        rig.server.body(number).holds("KEY=(hidden) fail");
    }
}

#[test]
fn text_that_a_filter_refuses_fails_its_turn_alone() {
    for (dialect, refusal) in
        DIALECTS.into_iter().zip([Reply::error(400, "Content Exists Risk"), riddle(), riddle()])
    {
        let rig = rig_in(dialect, move |seen| match seen.texts.last().unwrap().as_str() {
            _ if seen.text().contains("forbidden") => refusal.clone(),
            "read it" => seen.reply(Say::read(["notes.txt"])),
            _ => seen.reply(Say::text("ok")),
        });
        rig.write("notes.txt", "forbidden words");
        rig.wave(&["keep this"]).exits(0);
        rig.wave(&["-c", "read it"]).exits(1);
        let requests = rig.server.count();
        rig.wave(&["-c", "next"]).exits(0);
        last(&rig).holds("keep this");
        assert_eq!(rig.server.count(), requests + 1);
        assert!(rig.wave(&["history", "show"]).text().contains("forbidden words"));
    }
}

#[test]
fn a_field_that_a_server_refuses_is_dropped_or_renamed() {
    for (dialect, field, message) in [
        ("chat", "tools", "registry/x does not support tools"),
        ("chat", "stream_options", "Unrecognized request argument: stream_options"),
        ("chat", "stream_options", "Anfrage abgelehnt"),
        ("chat", "max_tokens", "Unsupported parameter: use 'max_completion_tokens' instead"),
        ("messages", "cache_control", "cache_control: Extra inputs are not permitted"),
        ("responses", "include", "Encrypted content is not supported with this model."),
    ] {
        let has_field = move |seen: &Seen| seen.body.to_string().contains(&format!("\"{field}\":"));
        let rig =
            refusing(dialect, move |seen| has_field(seen).then(|| Reply::error(400, message)));
        let run = rig.set("env.WAVE_MAX_OUTPUT_TOKENS", 9).wave(&["hi"]).exits(0);
        assert_eq!(
            (rig.server.count(), run.stderr.contains("without them")),
            (2, field == "tools")
        );
        assert!(last(&rig).body.to_string().contains("_tokens\":9"));
    }
}

#[test]
fn a_model_that_takes_no_tools_while_it_reasons_is_answered() {
    let message = "Function tools with reasoning_effort are not supported for seer in /v1/chat/completions. \
                   To use function tools, use /v1/responses or set reasoning_effort to 'none'.";
    let rig = refusing("chat", move |seen| {
        (seen.body["reasoning_effort"] != "none").then(|| Reply::error(400, message))
    });
    rig.set("models.seer.options.reasoning_effort", "low").wave(&["hi"]).exits(0).says("dialect");
    assert_eq!((rig.server.count(), rig.server.last().tools()), (2, vec!["Read"]));
}

#[test]
fn a_cap_that_wave_chose_comes_down_to_what_the_model_takes() {
    for message in [
        "max_tokens: 8192 > 4096, which is the most that this model can write",
        "'max_tokens' is too large: 8192. This model's maximum context length is 8000 tokens",
    ] {
        let rig = refusing("messages", move |seen| {
            (seen.body["max_tokens"].as_u64() > Some(4096)).then(|| Reply::error(400, message))
        });
        rig.wave(&["hi"]).exits(0).says("WAVE_MAX_OUTPUT_TOKENS");
    }
}

#[test]
fn reasoning_is_supplied_where_it_is_demanded_and_left_out_where_it_is_refused() {
    let demand = Reply::error(400, "The `reasoning_content` must be passed back to the API");
    let rig = Rig::script([Reply::read("x"), demand, Reply::text("ok")]);
    rig.wave(&["hi"]).exits(0);
    assert_eq!(rig.server.last().messages()[2]["reasoning_content"], "");

    for refusal in [Reply::error(400, "property 'reasoning_content' is unsupported"), riddle()] {
        let rig = rig_in("chat", move |seen| match seen.signatures.is_empty() {
            true => seen.reply(Say::text("ok").signed("hm")),
            false => refusal.clone(),
        });
        rig.wave(&["keep this"]).exits(0);
        rig.wave(&["-c", "more"]).exits(0);
        last(&rig).holds("keep this");
    }
}
