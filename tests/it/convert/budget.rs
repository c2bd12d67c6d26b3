//! The budget for a whole request.

use super::*;
use crate::support::static_png;

fn history(rig: &Rig, turns: usize) -> Value {
    (0..turns)
        .map(|turn| user([file(rig, &format!("{turn}.png"), png(4, 4, turn as u8))]))
        .collect()
}

#[test]
fn the_oldest_images_go_several_at_a_time_so_that_the_prefix_stays() {
    let rig = Rig::new();
    assert_eq!(convert(&rig, &[], history(&rig, 100)).urls().len(), 100);
    let [over, later] = [101, 110].map(|turns| convert(&rig, &[], history(&rig, turns)));
    assert_eq!((over.urls().len(), later.urls().len()), (81, 90));
    assert_eq!(over.messages(), &later.messages()[..101]);
    assert!(over.messages()[0]["content"].as_str().unwrap().contains("0.png"));
}

#[test]
fn old_slices_go_before_any_whole_image() {
    let rig = Rig::new();
    rig.write("page.png", png(300, 5000, 1));
    let page = rig.command("wave-shrink").args(["--tile", "page.png"]).run().record();
    let each = 1 + page["slices"].as_array().unwrap().len();
    rig.set("models.seer.image.maxImages", each + 1);
    let body = convert(&rig, &[], json!([user([page.clone()]), user([page])]));
    assert_eq!(
        (body.holds("slices were left out").urls().len(), body.sources().len()),
        (each + 1, 2)
    );
}

#[test]
fn the_newest_images_are_compressed_rather_than_dropped() {
    let rig = Rig::new();
    let small = png(4, 4, 1);
    let heavy = |seed| file(&rig, &format!("{seed}.png"), static_png(200, seed));
    let messages = json!([user([heavy(0)]), user([heavy(1), url(&data_url(&small)), heavy(2)])]);
    rig.set("models.seer.image.maxRequestBytes", 100_000);
    let body = convert(&rig, &[], messages);
    assert!(body.to_string().len() <= 100_000);
    assert_eq!(body.holds("0.png: the request would be too large").images().len(), 3);
    assert_eq!(body.images()[1], small);
}

#[test]
fn any_history_comes_within_any_budget() {
    let rig = Rig::new();
    let images = [20, 50, 90].map(|side| file(&rig, &format!("{side}.png"), static_png(side, 1)));
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..12 {
        let (turns, bytes, count) =
            (random.usize(1..30), random.usize(40_000..300_000), random.usize(1..40));
        let mut message = |_| {
            user(
                (0..random.usize(1..4))
                    .map(|_| images[random.usize(..3)].clone())
                    .collect::<Value>(),
            )
        };
        let messages: Value = (0..turns).map(&mut message).collect();
        rig.set("models.seer.image", json!({"maxRequestBytes": bytes, "maxImages": count}));
        let body = convert(&rig, &[], messages);
        assert!(body.to_string().len() <= bytes && body.urls().len() <= count);
        assert!(body.messages()[turns - 1]["content"].is_array());
    }
}

#[cfg(unix)]
#[test]
fn an_old_image_is_fitted_once_for_each_budget_and_not_if_it_is_left_out() {
    let rig = Rig::new();
    let names: Vec<_> = (0..6).map(|seed| format!("{seed}.png")).collect();
    for (seed, name) in names.iter().enumerate() {
        rig.write(name, png(600, 60, seed as u8));
        rig.wave(&["-i", name, "hi", "-c"][..3 + seed.min(1)]).exits(0);
    }
    let real = crate::support::Sandbox::binary("wave-shrink");
    rig.stand_in("wave-shrink", &format!("tee -a fitted | '{}' \"$@\"", real.display()));
    let fits = |side| {
        rig.set("models.seer.image", json!({"maxSide": side, "maxImages": 2}));
        rig.wave_without("wave-shrink").args(["-c", "more"]).run().exits(0);
        assert_eq!(rig.server.last().sizes(), [(side, side / 10); 2]);
        crate::support::read_text(rig.work.join("fitted")).lines().count()
    };
    assert_eq!([300, 300, 200, 300].map(fits), [2, 2, 4, 4]);
}
