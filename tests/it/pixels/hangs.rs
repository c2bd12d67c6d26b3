//! A filter that hangs is stopped.

use crate::support::{Rig, RunExt, Sandbox, png};

/// Only the stand-ins wait it out, but the real filters must beat it on a loaded machine.
const TIMEOUT: (&str, &str) = ("WAVE_FILTER_TIMEOUT", "5");
/// A child of the filter that keeps its pipes open, and ends with the test's folder.
const HANG: &str = r#"(while [ -d "$HOME" ]; do sleep 1; done); exit"#;

#[test]
fn only_the_image_that_hangs_wave_shrink_goes_unfitted() {
    let rig = Rig::new();
    let real = Sandbox::binary("wave-shrink");
    let each = format!(
        r#"case $line in *1.png*) mkdir hung && {{ {HANG}; }}; exit;; esac; printf '%s\n' "$line" | '{}' "$@""#,
        real.display()
    );
    rig.stand_in("wave-shrink", &format!("while read -r line; do {each}; done"));
    for number in 0..3 {
        rig.write(format!("in/{number}.png"), png(4000, 8, number));
    }
    let mut wave = rig.wave_without("wave-shrink");
    wave.envs([TIMEOUT]).args(["--no-tile", "-i", "in", "hi"]).run().exits(0).says("hung");
    assert_eq!(rig.server.last().sizes(), [(2000, 4), (4000, 8), (2000, 4)]);
}

#[test]
fn a_filter_that_never_reads_its_input_is_stopped_too() {
    let rig = Rig::new();
    rig.stand_in("wave-imgcheck", HANG);
    let mut wave = rig.wave_without("wave-imgcheck");
    let larger_than_a_pipe = crate::support::static_png(400, 1);
    wave.envs([TIMEOUT]).arg("hi").write_stdin(larger_than_a_pipe).run().exits(0);
    assert_eq!(rig.server.last().sizes(), [(400, 400)]);
}

#[test]
fn a_filter_that_is_run_once_is_not_waited_for_twice() {
    let rig = Rig::new();
    rig.stand_in("wave-paste", &format!("echo >> runs; {HANG}"));
    let run = rig.wave_without("wave-paste").envs([TIMEOUT]).args(["-i", "a.png", "hi"]).run();
    assert_ne!(run.says("wave-paste hung").says("WAVE_FILTER_TIMEOUT").status, 0);
    assert_eq!(crate::support::read_text(rig.work.join("runs")), "\n");
}
