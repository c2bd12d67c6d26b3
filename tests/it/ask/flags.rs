//! The flags that shape a question, and what `wave -c` keeps of them.

use serde_json::{Value, json};

use crate::support::{Body, Reply, Rig, RunExt, files_in, png, read_text};

fn system(body: &Body) -> String {
    body.messages()[0]["content"].as_str().unwrap().into()
}

fn tools(body: &Body) -> Vec<Value> {
    let offered = body["tools"].as_array().into_iter().flatten();
    offered.map(|tool| tool["function"]["name"].clone()).collect()
}

#[test]
fn a_conversation_keeps_its_system_prompt_and_a_chosen_model() {
    let rig = Rig::new();
    let asked = |args: &[&str]| {
        rig.command("wave").env("WAVE_MODEL", "usual").args(args).arg("hi").run().exits(0);
        (rig.server.last().model().to_owned(), system(&rig.server.last()))
    };
    let (model, prompt) = asked(&["-m", "blind", "-s", "- Be brief."]);
    assert!(prompt.starts_with("- Be brief.\n\nText in images") && prompt.contains("vision"));
    assert_eq!(asked(&["-c"]), (model, prompt));
    let changed = asked(&["-c", "-m", "seer", "-s", "Be kind."]);
    assert_eq!(asked(&["-c"]), changed);
    assert!(changed.0 == "seer" && !changed.1.contains("brief"));
    asked(&["-c", "-s", ""]);
    assert!(asked(&["-c"]).1.starts_with("You are wave"));

    // A model that nobody chose follows the settings.
    assert_eq!(asked(&[]).0, "usual");
    rig.wave(&["-c", "hi"]).exits(0);
    assert_eq!(rig.server.last().model(), "seer");
}

#[test]
fn an_agents_file_is_a_saved_prompt() {
    let rig = Rig::new();
    rig.write("a.png", png(4, 4, 1));
    let file = "---\ndescription: Charts\nmodel: reader\ntools: []\n---\nGive every number.";
    let path = rig.write(".wave/agents/charts.md", file);
    rig.wave(&["--agent", "Charts", "-s", "In French.", "-i", "a.png"]).exits(0);
    let first = rig.server.last();
    assert!(system(&first).starts_with("Give every number.\n\nIn French."));
    assert!(first.model() == "reader" && tools(&first).is_empty() && first.images().len() == 1);

    rig.wave(&["--agent", "charts", "-m", "blind", "-i", "a.png"]).exits(0);
    let offered = &rig.server.last()["tools"][0]["function"]["parameters"];
    assert_eq!(offered["properties"]["subagent_type"]["enum"], json!(["vision"]));

    rig.wave(&["--agent", "charts", "hi"]).exits(0);
    std::fs::remove_file(path).unwrap();
    rig.wave(&["-c", "more"]).exits(0);
    let later = rig.server.last();
    assert!(later.model() == "reader" && tools(&later).is_empty());
    assert!(system(&later).starts_with("Give every number."));
}

#[test]
fn vision_can_be_asked_whatever_the_main_model_is() {
    let rig = Rig::new();
    rig.write("a.png", png(4, 4, 1));
    for main in ["seer", "blind", ""] {
        rig.set("model", main).wave(&["--agent", "vision", "-i", "a.png"]).exits(0);
        assert_eq!((rig.server.last().model(), rig.server.last().images().len()), ("eyes", 1));
    }
    rig.set("model", "seer").wave(&["--agent", "visoin", "hi"]).exits(2).says("vision");
    rig.set("env.WAVE_VISION_MODEL", "");
    rig.wave(&["--agent", "vision", "hi"]).exits(2).says("WAVE_VISION_MODEL");
    assert_eq!(rig.server.count(), 3);
}

#[test]
fn options_reach_the_main_models_body_over_the_settings() {
    let rig = Rig::script([Reply::agent("vision", "look"), Reply::text("ok")]);
    rig.set("models.blind.options", json!({"seed": 1, "top_p": 1, "thinking": {"budget": 9}}));
    let options = ["seed=7", "top_p=null", "thinking.type=disabled", "stop=[\"a\"]", "user=a=b"];
    let flags = options.iter().flat_map(|option| ["--option", option]);
    rig.command("wave").args(flags).args(["-m", "blind", "hi"]).run().exits(0);
    let body = rig.server.last();
    assert_eq!(
        json!([body["seed"], body["thinking"], body["stop"], body["user"]]),
        json!([7, {"budget": 9, "type": "disabled"}, ["a"], "a=b"])
    );
    assert!(body.get("top_p").is_none() && rig.server.body(1).get("seed").is_none());
    for bad in ["seed", "=1", "a..b=1", "stop=[a]"] {
        rig.wave(&["--option", bad, "hi"]).exits(2).says("--option");
    }
}

#[test]
fn no_save_writes_nothing_and_can_still_continue() {
    let rig = Rig::new();
    rig.write("a.png", png(2400, 40, 1));
    let answer = rig.wave(&["--no-save", "--json", "-i", "a.png", "hi"]).exits(0).records().pop();
    assert!(answer.unwrap()["conversation"].is_null() && rig.server.last().images().len() == 1);
    assert!(files_in(&rig.data).is_empty() && files_in(&rig.tmp).is_empty());

    rig.wave(&["-i", "a.png", "first"]).exits(0);
    let before = read_text(&rig.stored("conversations")[0]);
    rig.wave(&["-c", "--no-save", "-m", "other", "aside"]).exits(0);
    assert_eq!(rig.server.last().holds("first").images().len(), 1);
    assert_eq!(read_text(&rig.stored("conversations")[0]), before);
}

#[cfg(target_os = "linux")]
#[test]
fn a_chat_under_no_save_leaves_no_file() {
    let rig = Rig::new();
    let Some(chat) = crate::chat::Terminal::chat(&rig, &["--no-save"]) else { return };
    chat.enters("a secret", "ok").presses("C-d").has_exited();
    assert!(files_in(&rig.data).is_empty() && files_in(&rig.tmp).is_empty());
}

#[test]
fn a_schema_gives_checked_json_after_at_most_one_repair() {
    let [good, bad] = ["Here:\n```json\n{\"total\": 4.5}\n```", "{\"total\": \"a lot\"}"];
    let rig = Rig::script([good, bad, good, bad, bad].map(Reply::text));
    let ask = |more: &[&str]| rig.wave(&[&["--schema", "total float", "sum?"], more].concat());
    assert_eq!(ask(&[]).exits(0).text(), "{\"total\":4.5}\n");
    let first = rig.server.body(0);
    assert_eq!(first.holds("JSON Schema")["response_format"]["type"], "json_schema");
    assert_eq!(ask(&["--dry-run"]).record()["response_format"], first["response_format"]);

    let answer = ask(&["--json"]).exits(0).records().pop().unwrap();
    assert_eq!(answer["json"], json!({"total": 4.5}));
    rig.server.last().holds("does not follow the schema");
    assert_eq!(ask(&[]).exits(1).says("/total").text(), "");
    rig.wave(&["--schema", "gone.json", "hi"]).exits(2).says("gone.json");
    rig.wave(&["--schema", "total"]).exits(2).says("nothing to ask");
    assert_eq!(rig.server.count(), 5);

    rig.wave(&["-c", "and in words?"]).exits(0);
    assert!(rig.server.last().get("response_format").is_none());
}

#[test]
fn a_schema_leaves_a_text_only_model_free_to_delegate() {
    let rig = Rig::script([
        Reply::agent("vision", "read the total"),
        Reply::text("4.50"),
        Reply::text("{\"total\": 4.5}"),
    ]);
    rig.write("a.png", png(4, 4, 1));
    let run = rig.wave(&["-m", "blind", "--schema", "total float", "-i", "a.png"]).exits(0);
    assert_eq!(run.record(), json!({"total": 4.5}));
    assert!(rig.server.requests().iter().all(|sent| sent.body.get("response_format").is_none()));
}
