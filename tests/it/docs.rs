//! The docs say what the binaries do.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Reply, Rig, RunExt, Sandbox, files_in, png, read_text};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> Vec<PathBuf> {
    let mut pages = files_in(&root().join("docs"));
    pages.retain(|page| page.extension().is_some_and(|ending| ending == "md"));
    [pages, vec![root().join("README.md")]].concat()
}

/// The fenced blocks of one language.
fn blocks(page: &Path, language: &str) -> Vec<String> {
    let text = read_text(page);
    let starts =
        text.split(&format!("```{language}\n")).skip(1).map(String::from).collect::<Vec<_>>();
    starts.iter().map(|rest| rest.split("```").next().unwrap().into()).collect()
}

#[cfg(unix)]
#[test]
fn every_console_example_prints_what_it_shows() {
    let Some([bash, jq]) = crate::support::programs(["bash", "jq"]) else { return };
    let folders = [Sandbox::binary("wave"), jq].map(|program| program.parent().unwrap().to_owned());
    let path = std::env::join_paths(folders.into_iter().chain(["/usr/bin".into(), "/bin".into()]))
        .unwrap();
    let (shot, page) = (png(2880, 1800, 1), png(800, 6000, 2));
    let examples: Vec<_> = pages().iter().flat_map(|page| blocks(page, "console")).collect();
    assert!(examples.len() > 10);
    for example in examples {
        let (commands, shown): (Vec<_>, Vec<_>) =
            example.lines().partition(|line| line.starts_with("$ "));
        let script: Vec<_> = commands.iter().map(|command| &command[2..]).collect();
        let sandbox = Sandbox::new();
        sandbox.write("shot.png", &shot);
        sandbox.write("page.png", &page);
        let mut shell = assert_cmd::Command::from_std(sandbox.process(&bash));
        let run = shell.env("PATH", &path).args(["-ec", &script.join("\n")]).run().exits(0);
        let printed = run.text().replace(sandbox.work.to_str().unwrap(), "/home/me");
        assert_eq!(printed.lines().collect::<Vec<_>>(), shown, "{example}");
    }
}

#[test]
fn every_set_up_loads() {
    let set_ups = ["settings.md", "quickstart.zh.md"]
        .map(|page| blocks(&root().join("docs").join(page), "json"))
        .concat();
    assert!(!set_ups.is_empty());
    for set_up in set_ups {
        let sandbox = Sandbox::new();
        sandbox.write(sandbox.home.join(".wave/settings.json"), &set_up);
        let request = sandbox.command("wave").args(["--dry-run", "hi"]).run().exits(0).record();
        assert_eq!(request["model"], serde_json::from_str::<Value>(&set_up).unwrap()["model"]);
        assert_eq!(
            request["tools"][0]["function"]["name"] == "Agent",
            set_up.contains("WAVE_VISION_MODEL")
        );
    }
}

#[test]
fn every_link_leads_somewhere() {
    for page in pages() {
        let text = read_text(&page);
        let prose = text.split("```").step_by(2).collect::<String>();
        for target in prose.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap()) {
            assert!(
                target.contains("://") || page.with_file_name(target).exists() || target.is_empty(),
                "{page:?}: {target}"
            );
        }
    }
}

#[test]
fn real_records_follow_the_schema_and_cover_it() {
    let mut schema: Value =
        serde_json::from_str(&read_text(root().join("docs/records.schema.json"))).unwrap();
    // wave itself must write no field that the schema does not name.
    for definition in schema["$defs"].as_object_mut().unwrap().values_mut() {
        definition["additionalProperties"] = false.into();
    }
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:records", schema.clone()).unwrap();
    let index = compiler.compile("urn:records", &mut schemas).unwrap();

    let rig = Rig::start(|request| match request.number {
        0 => Reply::error(503, "").soon(),
        1 => Reply::agent("vision", "look"),
        _ if request.target == "/v1/models" => Reply::status(200, r#"{"data":[{"id":"seer"}]}"#),
        _ => Reply::text("<think>hm</think>{}"),
    });
    rig.write("page.png", png(100, 40_000, 1));
    rig.write("a.png", png(8, 8, 1));
    rig.write("any.json", json!({}).to_string());
    rig.write(".wave/agents/broken.md", "");
    let mut kinds = BTreeSet::new();
    for command in [
        "--json -v -m blind -i a.png hi",
        "paste a.png gone.png",
        "imgcheck a.png",
        "shrink --tile page.png",
        "shrink --crop 1,1,2,2 --format jpeg -o out a.png",
        "shrink --no-such-flag",
        "agents list --all",
        "agents show vision --text-only",
        "describe a.png gone.png",
        "describe a.png --schema any.json",
        "describe a.png --dry-run",
        "history list",
        "history search hi",
        "models",
        "doctor --json",
    ] {
        let records = rig.wave(&command.split(' ').collect::<Vec<_>>()).records();
        assert!(!records.is_empty(), "{command}");
        for record in records {
            schemas.validate(&record, index).unwrap_or_else(|error| panic!("{command}: {error:#}"));
            kinds.insert(record["type"].as_str().unwrap().to_owned());
        }
    }
    schemas.validate(&crate::proxy::Proxy::start(&rig).record, index).unwrap();
    kinds.insert("listening".into());
    assert_eq!(kinds.len(), schema["oneOf"].as_array().unwrap().len(), "{kinds:?}");
}
