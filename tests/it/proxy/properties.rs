//! Random conversations, with parts of any dialect in any place.

use fastrand::Rng;
use serde_json::{Value, json};

use super::rig::{Proxy, last_sent, looks, text_of, usual};
use super::shapes::{Api, assistant, images_in, user};
use crate::support::{Rig, data_url, png, swatch};

/// Makes conversations, and counts the images that it puts in them.
struct Maker {
    rng: Rng,
    images: usize,
}

impl Maker {
    fn image(&mut self) -> Vec<u8> {
        self.images += 1;
        if self.rng.bool() { png(8, 8, 1) } else { swatch(image::ImageFormat::Jpeg) }
    }

    fn parts(&mut self) -> Value {
        let part = |_| match (self.rng.choice(Api::ALL).unwrap(), self.rng.u8(..4)) {
            (api, 0) => api.text("a \"quoted\\\" ]} é"),
            (_, 1) => json!({"type": "unknown", "text": null}),
            (api, _) => api.image(&self.image()),
        };
        (0..3).map(part).collect()
    }

    fn turn(&mut self, api: Api) -> Vec<Value> {
        let result = match self.rng.u8(..6) {
            0 => return vec![user(self.parts())],
            1 => return vec![assistant("Seen.")],
            2 => self.parts(),
            3 => self.parts().to_string().into(),
            4 => json!([api.text(&self.parts().to_string())]),
            _ => data_url(&self.image()).into(),
        };
        let shape = if api == Api::Chat && self.rng.bool() { Api::Messages } else { api };
        shape.tool_turn("", "shot", "c", result)
    }
}

#[test]
fn every_image_is_dealt_with_and_a_longer_history_keeps_its_start() {
    let rig = Rig::start(usual);
    let proxy = Proxy::start(&rig);
    for seed in 0..60 {
        let (api, mut maker) =
            (Api::ALL[seed % 3], Maker { rng: Rng::with_seed(seed as u64), images: 0 });
        let mut messages: Vec<_> = (0..4).flat_map(|_| maker.turn(api)).collect();
        let send = |model, messages: &[Value]| {
            proxy.ask(api.path(), &api.body(model, messages));
            last_sent(&rig)
        };
        let (blind, seer) = (send("blind", &messages), send("seer", &messages));
        let encoded = |text: &str| text.matches("iVBOR").count() + text.matches("/9j/4").count();
        assert_eq!(
            (text_of(&blind).matches("SEEN-").count(), encoded(text_of(&blind))),
            (maker.images, 0),
            "{seed}"
        );
        let images = images_in(&seer.body);
        assert_eq!((images.len(), encoded(text_of(&seer))), (maker.images, maker.images), "{seed}");
        assert!(
            images.iter().all(|(claimed, bytes)| infer::get(bytes).unwrap().mime_type() == claimed)
        );

        messages.extend([assistant("Seen."), user("And then?")]);
        let count = looks(&rig).len();
        for (model, before) in [("blind", blind), ("seer", seer)] {
            let [before, after] =
                [before, send(model, &messages)].map(|sent| sent.body[api.list()].clone());
            assert!(after.as_array().unwrap().starts_with(before.as_array().unwrap()), "{seed}");
        }
        assert_eq!(looks(&rig).len(), count, "{seed}");
    }
}
