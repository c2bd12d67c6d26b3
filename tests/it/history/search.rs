//! `wave history search`

use crate::support::{Reply, Rig, png};

#[test]
fn it_finds_every_phrase_in_what_was_said_or_seen() {
    let long = format!("{}ÉCHEC: Permission\n denied{}", "İ ".repeat(40), " 错误".repeat(80));
    let rig = Rig::script([
        Reply::agent("vision", "look"),
        Reply::text(&long),
        Reply::text("Run it as root."),
        Reply::text("Paris."),
    ]);
    rig.write("docker-error.png", png(4, 4, 1));
    rig.wave(&["-m", "blind", "-i", "docker-error.png", "why?"]).exits(0);
    rig.wave(&["capital of \"France\"?"]).exits(0);
    let search =
        |phrases: &[&str]| rig.wave(&[&["history", "search"], phrases].concat()).exits(0).records();
    let titles =
        |phrases| search(phrases).iter().map(|found| found["title"].clone()).collect::<Vec<_>>();

    assert_eq!(titles(&["échec", "DOCKER", "as  root", "错误"]), ["why?"]);
    assert_eq!(titles(&["of \"france\""]), ["capital of \"France\"?"]);
    assert_eq!(titles(&["?"]).len(), 2);
    assert!(titles(&["root", "paris"]).is_empty() && titles(&["assistant"]).is_empty());
    let excerpt = search(&["permission denied"])[0]["excerpt"].as_str().unwrap().to_owned();
    assert!(excerpt.contains("İ ÉCHEC: Permission denied 错误") && excerpt.chars().count() == 122);
    rig.wave(&["history", "search", " "]).exits(2).says("nothing to search");
}
