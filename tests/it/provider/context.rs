//! A context that fills up.

use super::*;

const LIMIT: usize = 4096;

/// The ways in which servers say so. The last is for a limit that the settings declare.
fn overflow(wording: usize, seen: &Seen) -> Option<Reply> {
    let count = seen.tokens();
    let messages = [
        format!("request ({count} tokens) exceeds the available context size ({LIMIT} tokens)"),
        format!(
            "The prompt is longer than the maximum model length of {LIMIT}. For image inputs, it depends"
        ),
        "Reduce max_completion_tokens, or the input: the context length is exceeded".into(),
        format!("prompt is too long: {count} tokens > {LIMIT} maximum"),
        "Anfrage abgelehnt".into(),
    ];
    let refusal = messages
        .get(wording)
        .map_or_else(|| Reply::error(401, "it was declared"), |it| Reply::error(400, it));
    (count > LIMIT).then_some(refusal)
}

/// A rig for each wording, in the dialects by turns.
fn rigs(answer: fn(&Seen) -> Say) -> impl Iterator<Item = Rig> {
    (0..6).map(move |wording| {
        let rig = rig_in(DIALECTS[wording % 3], move |seen| {
            overflow(wording, seen).unwrap_or_else(|| seen.reply(answer(seen)))
        });
        if wording == 5 {
            rig.set("models.seer.maxInputTokens", LIMIT);
        }
        rig
    })
}

#[test]
fn a_long_chat_goes_on_with_a_summary_and_a_steady_prefix() {
    let answer = |seen: &Seen| {
        Say::text(if seen.text().contains("Summarise the conversation") {
            "the gist"
        } else {
            "ok"
        })
    };
    for rig in rigs(answer) {
        rig.wave(&["start"]).exits(0);
        let (mut previous, mut changes) = (Vec::new(), 0);
        for turn in 0..16 {
            let before = rig.server.count();
            rig.wave(&["-c", &format!("turn {turn} {}", "word ".repeat(300))]).exits(0);
            let seen = last(&rig);
            assert!(rig.server.count() <= before + 8);
            changes += usize::from(!seen.texts.starts_with(&previous));
            previous = seen.texts;
        }
        last(&rig).holds("the gist").holds("turn 14 ");
        assert!((1..=3).contains(&changes), "{changes}");
        assert_eq!(rig.wave(&["history", "show"]).text().matches("\n  turn ").count(), 16);
    }
}

#[test]
fn one_large_read_is_cut_and_ends_nothing() {
    let answer = |seen: &Seen| {
        if seen.texts.last().unwrap() == "read it" {
            Say::read(["big.log"])
        } else {
            Say::text("ok")
        }
    };
    for rig in rigs(answer) {
        rig.write("big.log", "a line of a long log, with nothing of note\n".repeat(2000));
        rig.wave(&["read it"]).exits(0).says("tool results are cut").says("maxInputTokens");
        last(&rig).holds("1\ta line").holds("left out, for want of room");
        rig.wave(&["-c", "next"]).exits(0);
        let requests = rig.server.count();
        rig.wave(&["-c", "and next"]).exits(0);
        last(&rig).holds("read it");
        assert_eq!(rig.server.count(), requests + 1);
    }
}

#[test]
fn one_photo_is_scaled_down_and_old_ones_give_way_but_can_be_read_again() {
    let answer = |seen: &Seen| {
        if seen.texts.last().unwrap() == "look again" {
            Say::read(["a.png"])
        } else {
            Say::text("ok")
        }
    };
    for rig in rigs(answer) {
        let file = rig.write("a.png", png(2000, 2000, 1));
        rig.write("b.png", png(1500, 1500, 2));
        rig.wave(&["-i", "a.png", "hi"]).exits(0).says("scaled down");
        let sizes = last(&rig).holds("[Image scaled from 2000x2000").sizes();
        assert!((1000..1800).contains(&sizes[0].0), "{sizes:?}");
        rig.wave(&["-c", "-i", "b.png", "and this"]).exits(0);
        assert_eq!(last(&rig).holds("[Image left out").sizes(), [(1500, 1500)]);
        std::fs::remove_file(file).unwrap();
        rig.wave(&["-c", "look again"]).exits(0);
        assert!(!last(&rig).holds("stored copy").images.is_empty());
    }
}

#[test]
fn a_question_that_cannot_fit_fails_and_leaves_the_conversation_as_it_was() {
    for rig in rigs(|_| Say::text("ok")).take(5) {
        rig.wave(&["keep this"]).exits(0);
        rig.wave(&["-c", &"word ".repeat(5000)]).exits(1);
        rig.wave(&["-c", "next"]).exits(0);
        last(&rig).holds("keep this");
    }
}
