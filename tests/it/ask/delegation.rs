//! A text-only main model and its subagents.

use std::sync::Barrier;

use super::*;

/// The main model calls `vision` with `task`, in a run with `a.png` and `b.png` attached.
fn delegate(task: impl Fn(&Rig) -> String) -> Rig {
    let shared = std::sync::Arc::<std::sync::OnceLock<String>>::default();
    let prompt = shared.clone();
    let rig = Rig::start(move |request| match request.number {
        0 => Reply::agent("vision", prompt.get().unwrap()),
        _ => Reply::text("seen"),
    });
    for (seed, name) in [(1, "shots/a.png"), (2, "shots/b\u{202f}PM.png"), (3, "other.png")] {
        rig.write(name, png(4, 4, seed));
    }
    shared.set(task(&rig)).unwrap();
    rig.wave(&["-m", "blind", "-i", "shots", "hi"]).exits(0);
    rig
}

#[test]
fn a_delegation_costs_three_calls_and_only_vision_gets_the_image() {
    let rig = Rig::start(|request| match request.number {
        0 => Reply::agent("vision", &format!("Read {}.", request.body.sources()[0])),
        1 => Reply::text("It says PELICAN."),
        _ => Reply::text(request.body.tool_results()[0]),
    });
    rig.write("a b.png", png(2400, 100, 1));
    let run = rig
        .wave(&["-m", "blind", "-i", "a b.png", "What word?"])
        .exits(0)
        .says("vision (eyes)")
        .says("15 tokens");
    assert_eq!(run.text(), "It says PELICAN.\n");
    assert_eq!(rig.server.models(), ["blind", "eyes", "blind"]);

    let [first, vision, last] = [0, 1, 2].map(|number| rig.server.body(number));
    assert_eq!(first.tools(), ["Agent", "Read"]);
    assert!(first["tools"][0]["function"]["description"].as_str().unwrap().contains("- vision: "));
    assert!(first.urls().is_empty() && last.urls().is_empty());
    assert_eq!((vision.tools(), vision.sizes()), (vec!["Read"], vec![(2000, 83)]));
}

#[test]
fn vision_starts_with_the_images_that_its_task_names() {
    let path = |rig: &Rig, name: &str| rig.work.join(name).display().to_string();
    let seen = |rig: Rig| rig.server.body(1).images();
    let [a, b, other] = [1, 2, 3].map(|seed| png(4, 4, seed));
    assert_eq!(
        seen(delegate(|rig| format!("See `{}` and other.png", path(rig, "shots/b PM.png")))),
        [&b[..], &other]
    );
    assert_eq!(seen(delegate(|_| "Compare [Image #2] with a.png.".into())), [&b[..], &a]);
    assert_eq!(seen(delegate(|_| "Describe the screenshot".into())), [a, b]);
}

#[test]
fn a_named_image_that_cannot_be_read_is_an_error_and_never_replaced() {
    for task in
        ["Describe /nowhere/a.png", "Describe ../home/secret.png", "Describe shots/missing.png"]
    {
        let rig = delegate(|rig| {
            rig.write(rig.home.join("secret.png"), png(4, 4, 9));
            task.into()
        });
        assert_eq!(rig.server.models(), ["blind", "blind"], "{task}");
        assert!(rig.server.last().tool_results()[0].starts_with("Error: "));
    }
}

#[test]
fn only_vision_gets_images_that_it_did_not_name() {
    let rig = Rig::script([
        Reply::agent("helper", "Think"),
        Reply::agent("vision", "nested"),
        Reply::text("ok"),
    ]);
    rig.write(
        ".wave/agents/helper.md",
        "---\ndescription: d\nmodel: eyes\ntools: Grep\n---\nYou help.",
    );
    rig.write("a.png", png(4, 4, 1));
    rig.wave(&["-m", "blind", "-i", "a.png", "hi"]).exits(0);
    let helper = rig.server.body(1);
    assert_eq!(
        (helper.text().as_str(), helper.urls().len(), helper.tools().len()),
        ("You help.\nThink", 0, 0)
    );
    assert!(rig.server.body(2).tool_results()[0].contains("no tool `Agent`"));
}

#[test]
fn vision_can_read_an_image_itself() {
    let rig = Rig::script([
        Reply::agent("vision", "look"),
        Reply::read("a.png"),
        Reply::read("gone.png"),
        Reply::text("ok"),
    ]);
    rig.write("a.png", png(4, 4, 1));
    rig.wave(&["-m", "blind", "hi"]).exits(0);
    assert_eq!(rig.server.body(2).images(), [png(4, 4, 1)]);
    assert!(rig.server.body(3).tool_results()[1].contains("no such file"));
}

#[test]
fn a_model_that_declares_no_tools_gets_none() {
    let rig = delegate(|rig| {
        rig.set("models.eyes.capabilities.tools", false);
        "look".into()
    });
    assert!(rig.server.body(1).get("tools").is_none());
}

#[test]
fn a_seeing_model_gets_the_image_and_cannot_call_vision() {
    let rig = Rig::script([
        Reply::agent("vision", "look"),
        Reply::agent("nobody", "look"),
        Reply::text("ok"),
    ]);
    let path = rig.write("a.png", png(4, 4, 1));
    rig.wave(&["-i", "a.png", "hi"]).exits(0);
    let body = rig.server.last();
    assert_eq!(
        (body.tools(), body.images().len(), body.sources()),
        (vec!["Read"], 1, vec![path.display().to_string()])
    );
    assert_eq!(body.tool_results()[0].replace("vision", "nobody"), body.tool_results()[1]);
    assert_eq!(rig.server.models(), ["seer"; 3]);
}

#[test]
fn a_failed_subagent_comes_back_as_a_tool_error() {
    let rig = Rig::script([
        Reply::agent("vision", "look"),
        Reply::error(404, "model 'eyes' not found"),
        Reply::text("Sorry."),
    ]);
    assert_eq!(
        rig.wave(&["-m", "blind", "hi"]).exits(0).says("WAVE_VISION_MODEL").text(),
        "Sorry.\n"
    );
    assert!(rig.server.last().tool_results()[0].starts_with("Error: "));
}

#[test]
fn parallel_calls_run_in_parallel_and_answer_in_order() {
    let both = Barrier::new(2);
    let rig = Rig::start(move |request| match request.body.model() {
        "eyes" => {
            both.wait();
            Reply::text(request.body.messages()[1]["content"].as_str().unwrap())
        }
        _ if request.number == 0 => Reply::calls(
            ["one", "two"]
                .map(|task| ("Agent", json!({"prompt": task, "subagent_type": "vision"}))),
        ),
        _ => Reply::text("ok"),
    });
    rig.wave(&["-m", "blind", "hi"]).exits(0);
    assert_eq!(rig.server.last().tool_results(), ["one", "two"]);
}

#[test]
fn turns_are_capped() {
    let rig = Rig::script([Reply::read("nothing")]);
    rig.wave(&["hi"]).exits(1).says("still calling tools");
    assert_eq!(rig.server.count(), 25);
}

#[test]
fn auto_describe_takes_two_calls_and_only_where_vision_is_available() {
    let rig = Rig::script([Reply::text("A pelican."), Reply::text("ok")]);
    rig.write("a.png", png(4, 4, 1));
    rig.wave(&["-m", "blind", "--auto-describe", "-i", "a.png", "Which bird?"]).exits(0);
    assert_eq!(rig.server.body(0).holds("Which bird?").images().len(), 1);
    rig.server.body(1).holds("[User shared an image").holds("A pelican.");
    rig.wave(&["--auto-describe", "-i", "a.png", "Which bird?"]).exits(0);
    assert_eq!(rig.server.models(), ["eyes", "blind", "seer"]);
}

#[test]
fn an_image_that_nobody_can_see_gets_a_warning() {
    let rig = Rig::new();
    rig.set("env.WAVE_VISION_MODEL", "").write("a.png", png(4, 4, 1));
    rig.write(".wave/agents/a.md", "---\ndescription: d\n---\n");
    let ask = || rig.wave(&["--text-only", "-i", "a.png", "hi"]).exits(0);
    ask().says("WAVE_VISION_MODEL");
    rig.write(".wave/agents/b.md", "---\ndescription: d\nmodel: eyes\n---\n");
    assert!(!ask().stderr.contains("WAVE_VISION_MODEL"));
}

#[test]
fn a_bare_name_beside_an_image_is_only_noted() {
    let rig = delegate(|_| "Does shots/a.png show a 404 for logo.png?".into());
    assert_eq!(rig.server.body(1).holds("logo.png is not attached").images(), [png(4, 4, 1)]);
}

#[test]
fn labels_tell_apart_two_images_from_one_path() {
    let tasks = ["See a.png", "Compare [Image #1] with [Image #2]"];
    let [first, second] = tasks.map(|task| Reply::agent("vision", task));
    let rig = Rig::script([Reply::text("ok"), first, Reply::text("ok"), second, Reply::text("ok")]);
    for (seed, flags) in [(1, "-n"), (2, "-c")] {
        rig.write("a.png", png(4, 4, seed));
        rig.wave(&[flags, "-m", "blind", "-i", "a.png", "hi"]).exits(0);
    }
    assert_eq!(rig.server.body(2).images(), [png(4, 4, 2)]);
    assert!(rig.server.body(3).tool_results()[0].contains("name [Image #1]"));
    assert_eq!(rig.server.body(4).images(), [png(4, 4, 1), png(4, 4, 2)]);
}
