//! `wave setup` and `wave models`

#[cfg(target_os = "linux")]
mod terminal;

use serde_json::{Value, json};

use crate::doctor::colour_of;
use crate::support::{KEY, Reply, Request, Rig, RunExt, Server, png, read_text};

const OTHER_KEY: &str = "sk-other-secret";

/// A provider that wants `key`. Of its models, those named `eyes...` see.
fn provider(
    key: &'static str,
    models: &'static [&str],
) -> impl Fn(&Request) -> Reply + Send + Sync {
    move |request| {
        if request.header("authorization") != Some(&format!("Bearer {key}")) {
            return Reply::error(401, "Incorrect API key");
        }
        if request.target.starts_with("/v1/models") {
            let listed: Vec<_> = models.iter().map(|id| json!({"id": id})).collect();
            return Reply::status(200, json!({"data": listed}));
        }
        match (request.body.model(), request.body.images().first()) {
            (model, _) if !models.contains(&model) => Reply::error(404, "model not found"),
            (_, None) => Reply::text("ok"),
            (model, Some(image)) if model.starts_with("eyes") => Reply::text(colour_of(image)),
            _ => Reply::error(400, "This model does not support image input"),
        }
    }
}

/// A rig with no settings.
fn new_user(models: &'static [&str]) -> Rig {
    let rig = Rig::start(provider(KEY, models));
    std::fs::remove_dir_all(rig.home.join(".wave")).unwrap();
    rig
}

fn setup(rig: &Rig, flags: &str) -> assert_cmd::Command {
    let mut wave = rig.command("wave");
    wave.arg("setup").args(flags.split(' ')).env("MY_KEY", KEY);
    wave
}

fn saved(rig: &Rig) -> Value {
    serde_json::from_str(&read_text(rig.settings_path())).unwrap()
}

#[test]
fn one_command_sets_up_a_text_only_model_and_another_providers_vision_model() {
    let (rig, other) =
        (new_user(&["words", "more"]), Server::start(provider(OTHER_KEY, &["eyes"])));
    let (url, vision_url) = (rig.server.url(), other.url());
    let flags = format!(
        "--url {url} --key-env MY_KEY -m words --vision-url {vision_url} --vision-key-stdin"
    );
    let run = setup(&rig, &flags).write_stdin(format!("{OTHER_KEY}\r\n")).run().exits(0);
    assert!(!run.says("words does not see").says("eyes sees").stderr.contains("secret"));
    assert_eq!(
        saved(&rig),
        json!({
            "model": "words",
            "env": {"WAVE_BASE_URL": url, "WAVE_API_KEY_ENV": "MY_KEY", "WAVE_VISION_MODEL": "eyes"},
            "models": {
                "words": {"capabilities": {"vision": false}},
                "eyes": {"baseURL": vision_url, "apiKey": OTHER_KEY, "capabilities": {"vision": true}},
            },
        })
    );
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(rig.settings_path().metadata().unwrap().mode() & 0o777, 0o600);
    }
    rig.write("a.png", png(8, 8, 1));
    let wave = |args: &[&str]| rig.command("wave").env("MY_KEY", KEY).args(args).run().exits(0);
    let before = other.count();
    wave(&["--auto-describe", "-i", "a.png", "hi"]);
    assert_eq!(other.count(), before + 1);
    wave(&["-m", "more", "hi"]);
}

#[test]
fn all_that_is_in_the_file_stays_and_no_key_changes_servers() {
    let (rig, other) = (Rig::new(), Server::start(provider(OTHER_KEY, &["eyes-2"])));
    rig.set("hooks", json!([{"x": 1.5}])).set("env.WAVE_CUSTOM_HEADERS", "X-Team: a");
    rig.set("env.WAVE_VISION_API_KEY", "for-the-old-eyes");
    let mut expected = saved(&rig);
    let flags = format!("--url {}/chat/completions --key-stdin --vision-model eyes-2", other.url());
    setup(&rig, &flags).write_stdin(OTHER_KEY).run().exits(0);

    expected["model"] = "eyes-2".into();
    expected["env"]["WAVE_VISION_MODEL"] = "eyes-2".into();
    let old_key = expected["env"].as_object_mut().unwrap().remove("WAVE_VISION_API_KEY");
    expected["models"]["eyes"] = json!({"apiKey": old_key});
    expected["models"]["eyes-2"] =
        json!({"baseURL": other.url(), "apiKey": OTHER_KEY, "capabilities": {"vision": true}});
    assert_eq!(saved(&rig), expected);
    rig.wave(&["hi"]).exits(0);
    assert!(other.requests().iter().all(|request| request.header("x-team").is_none()));
    assert_eq!(rig.server.count(), 0);
}

#[test]
fn a_key_that_has_no_url_in_the_file_does_not_get_the_new_one() {
    for place in ["env.WAVE_API_KEY", "env.WAVE_VISION_API_KEY", "models.mine.apiKey"] {
        let rig = Rig::new();
        rig.write(rig.settings_path(), "{}");
        rig.set(place, KEY);
        let flags = format!("--no-probe --url {} -m words --vision-model eyes", rig.server.url());
        let run = setup(&rig, &flags).run();
        if place.contains("VISION") {
            run.exits(2).says("set WAVE_VISION_BASE_URL beside it");
            continue;
        }
        run.exits(0);
        for model in ["words", "eyes"] {
            rig.wave(&["-m", model, "hi"]).exits(0);
        }
        rig.wave(&["-m", "mine", "hi"]).exits(2).says("no server");
        assert!(rig.server.requests().iter().all(|sent| sent.header("authorization").is_none()));
    }
}

#[cfg(unix)]
#[test]
fn a_linked_file_with_other_spellings_is_edited_in_place() {
    let rig = new_user(&["words"]);
    let text = json!({
        "Model": "old",
        "ENV": {"wave_base_url": rig.server.url(), "wave_api_key": KEY},
        "Models": {"WORDS": {"Capabilities": {"Vision": true}}},
    });
    let real = rig.write("dotfiles/wave.json", crate::support::utf16(&text.to_string()));
    std::fs::create_dir(rig.home.join(".wave")).unwrap();
    std::os::unix::fs::symlink(&real, rig.settings_path()).unwrap();
    setup(&rig, "-m words")
        .env("WAVE_MODEL", "x")
        .run()
        .exits(0)
        .says("WAVE_MODEL in the environment");
    let expected = text.to_string().replace("\"old\"", "\"words\"").replace("true", "false");
    assert_eq!(serde_json::from_str::<Value>(&read_text(real)).unwrap().to_string(), expected);
}

#[test]
fn a_failure_names_the_next_step_and_writes_nothing() {
    let rig = new_user(&["words", "more"]);
    let server = format!("--url {} --key-env MY_KEY", rig.server.url());
    for (flags, next_step) in [
        ("-m words".into(), "--provider"),
        ("--provider deepseek -m words".into(), "DEEPSEEK_API_KEY"),
        ("--url localhost:80 -m words".into(), "https://"),
        (format!("--url {} -m words", rig.server.url()), "--key-env"),
        (format!("--url {} --key-env sk-pasted", rig.server.url()), "not the key"),
        (format!("--url {} --key-stdin", rig.server.url()), "empty"),
        (server.clone(), "words, more"),
        (format!("{server} -m gone"), "gone"),
        (format!("{server} -m words --vision-model more"), "takes images"),
    ] {
        let run = setup(&rig, &flags).run().exits(2).says(next_step);
        assert!(!run.stderr.contains("sk-") && !rig.settings_path().exists(), "{flags}");
    }
    rig.write(rig.settings_path(), "{broken");
    setup(&rig, &format!("{server} -m words")).run().exits(2).says("line 1");
    assert_eq!(read_text(rig.settings_path()), "{broken");
}

#[test]
fn a_provider_brings_its_dialect_key_and_image_limits() {
    let rig = new_user(&[]);
    let flags = "--no-probe --provider DeepSeek --dialect messages -m a --vision-provider dashscope --vision-model b";
    setup(&rig, flags).envs([("DEEPSEEK_API_KEY", KEY), ("DASHSCOPE_API_KEY", KEY)]).run().exits(0);
    let saved = saved(&rig);
    assert_eq!(saved["env"]["WAVE_BASE_URL"], "https://api.deepseek.com/anthropic");
    assert_eq!(saved["env"]["WAVE_DIALECT"], "messages");
    assert_eq!(saved["models"]["b"]["apiKeyEnv"], "DASHSCOPE_API_KEY");
    assert_eq!(saved["models"]["b"]["image"]["minSide"], 11);
}

#[test]
fn models_lists_each_server_once_and_says_what_can_be_used() {
    let rig = Rig::start(provider(KEY, &["seer:latest", "more"]));
    let other = Server::start(provider(OTHER_KEY, &["eyes", "eyes-2"]));
    rig.set("models.eyes", json!({"baseURL": other.url(), "apiKey": OTHER_KEY}));
    let listed =
        rig.wave(&["models"]).exits(0).says("blind is in your settings, but not").records();
    let rows: Vec<_> =
        listed.iter().map(|row| json!([row["id"], row["usable"], row["roles"]])).collect();
    let expected = json!([
        ["seer:latest", true, ["main"]],
        ["more", true, []],
        ["eyes", true, ["vision"]],
        ["eyes-2", false, []],
    ]);
    assert_eq!(json!(rows), expected);
    assert_eq!((rig.server.count(), other.count()), (1, 1));
    assert_eq!(rig.wave(&["models", "EYE", "2"]).record()["server"], other.url());

    rig.set("models.eyes.apiKey", "wrong-key");
    assert_eq!(rig.wave(&["models"]).exits(1).says("apiKey").records().len(), 2);
    new_user(&[]).wave(&["models"]).exits(2).says("wave setup");
}

#[test]
fn moving_the_vision_model_to_another_server_leaves_its_key_behind() {
    let (rig, other) = (Rig::new(), Server::script([Reply::text("ok")]));
    rig.set("env.WAVE_VISION_API_KEY", OTHER_KEY);
    setup(&rig, &format!("--url {} -m eyes", other.url())).run().exits(0);
    rig.wave(&["hi"]).exits(0);
    assert!(other.requests().iter().all(|sent| sent.header("authorization").is_none()));
    assert_eq!(rig.server.count(), 0);
}

#[test]
fn the_main_models_id_cannot_name_another_vision_model() {
    let (rig, other) = (new_user(&["words"]), Server::start(provider(KEY, &["words"])));
    let main = format!("--url {} -m words --text-only --no-probe", rig.server.url());
    let elsewhere = format!("{main} --vision-url {} --vision-model WORDS", other.url());
    setup(&rig, &elsewhere).run().exits(2).says("one id cannot also name");
    setup(&rig, &format!("{main} --vision-model words")).run().exits(2).says("declared text-only");
    assert!(!rig.settings_path().exists());
}
