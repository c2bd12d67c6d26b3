//! A wave-shrink that is missing or dies.

use super::*;
use crate::support::Sandbox;

/// A wave-shrink that is killed by each record that matches `poison`.
fn poison(rig: &Rig, poison: &str) {
    let real = Sandbox::binary("wave-shrink");
    let each = format!(
        r#"case $line in {poison}) kill -9 $$;; esac; printf '%s\n' "$line" | '{}' "$@""#,
        real.display()
    );
    rig.stand_in("wave-shrink", &format!("while read -r line; do {each}; done"));
}

#[test]
fn the_turn_completes_by_the_rule_for_8192_px() {
    for is_missing in [true, false] {
        let rig = Rig::new();
        if !is_missing {
            poison(&rig, "*");
        }
        rig.write("legal.png", png(8192, 8, 1));
        rig.write("huge.png", png(8193, 8, 1));
        rig.wave_without("wave-shrink")
            .args(["-i", "legal.png", "-i", "huge.png", "hi"])
            .run()
            .exits(0)
            .says("wave-shrink");
        assert_eq!(rig.server.last().holds("huge.png: it is 8193x8").images(), [png(8192, 8, 1)]);
    }
}

#[test]
fn only_the_image_that_kills_it_is_affected() {
    let rig = Rig::new();
    poison(&rig, "*2.png*");
    for number in 0..6 {
        rig.write(format!("in/{number}.png"), png(9000, 9, number));
    }
    rig.wave_without("wave-shrink").args(["--no-tile", "-i", "in", "hi"]).run().exits(0);
    assert_eq!(rig.server.last().holds("2.png: it is 9000x9").sizes(), [(2000, 2); 5]);

    let records = rig.wave_without("wave-shrink").args(["describe", "in"]).run().exits(1).records();
    let kinds: Vec<_> = records.iter().map(|record| record["type"] == "description").collect();
    assert_eq!(kinds, [true, true, false, true, true, true]);
}

#[test]
fn another_missing_filter_is_named() {
    let rig = Rig::new();
    rig.wave_without("wave-convert").arg("hi").run().exits(2).says("wave-convert could not be run");
}
