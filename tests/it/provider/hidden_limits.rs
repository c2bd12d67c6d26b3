//! Random conversations, against a server with random limits that it words at random.
//!
//! `WAVE_TEST_SEEDS=0..1000` runs more than the usual few.

use std::collections::HashMap;
use std::io::Cursor;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use image::{ImageFormat, Rgb, RgbImage};

use super::*;

const TURNS: usize = 6;
/// Each image has one of these as its number, in its red channel, which survives any fitting.
const NUMBERS: u8 = 12;
const RED_STEP: u8 = 20;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Limit {
    Count(usize),
    Bytes(usize),
    Context(usize),
    NoWebp,
    Poison(u8),
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Wording {
    Usual,
    Unknown,
    /// The usual words for another limit.
    Misleading(usize),
}

#[derive(Debug, Clone)]
struct Hidden {
    limits: Vec<(Limit, Wording)>,
}

impl Hidden {
    fn random(random: &mut Rng) -> Self {
        let all = [
            Limit::Count(random.usize(1..7)),
            Limit::Bytes(random.usize(60_000..250_000)),
            Limit::Context(random.usize(1500..8000)),
            Limit::NoWebp,
            Limit::Poison(random.u8(..6)),
        ];
        let mut limits = Vec::new();
        for limit in all {
            let wordings = [
                Wording::Usual,
                Wording::Usual,
                Wording::Unknown,
                Wording::Misleading(random.usize(..5)),
            ];
            limits.extend(random.bool().then(|| (limit, wordings[random.usize(..4)])));
        }
        random.shuffle(&mut limits);
        Self { limits }
    }

    fn refusal(&self, seen: &Seen, numbers: &[u8]) -> Option<Reply> {
        let &(limit, wording) = self.limits.iter().find(|(limit, _)| match *limit {
            Limit::Count(most) => seen.images.len() > most,
            Limit::Bytes(most) => seen.size > most,
            Limit::Context(most) => seen.tokens() > most,
            Limit::NoWebp => seen.images.iter().any(|image| image.starts_with(b"RIFF")),
            Limit::Poison(number) => numbers.contains(&number),
        })?;
        let misleading = [
            "too many images",
            "prompt is too long",
            "invalid image",
            "request entity too large",
            "blocked by policy",
        ];
        Some(match (wording, limit) {
            (Wording::Unknown, _) => Reply::error(422, "无法处理此请求"),
            (Wording::Misleading(at), _) => Reply::error(400, misleading[at]),
            (_, Limit::Count(most)) => {
                Reply::error(400, &format!("At most {most} image(s) may be provided"))
            }
            (_, Limit::Bytes(_)) => Reply::status(413, ""),
            (_, Limit::Context(most)) => Reply::error(
                400,
                &format!("{} tokens exceed the context size of {most}", seen.tokens()),
            ),
            (_, Limit::NoWebp | Limit::Poison(_)) => Reply::error(400, "Failed to load image"),
        })
    }
}

/// A thumbnail, a heavy one, a screenshot, a long page or a WebP.
fn picture(number: u8, random: &mut Rng) -> Vec<u8> {
    let (kind, red) = (random.usize(..5), number * RED_STEP + RED_STEP / 2);
    let (width, height) = [(20, 20), (130, 130), (1200, 800), (160, 4700), (30, 30)][kind];
    if let 2 | 3 = kind {
        return png(width, height, red);
    }
    let pixels =
        RgbImage::from_fn(width, height, |_, _| Rgb([red, random.u8(60..200), random.u8(60..200)]));
    let mut bytes = Cursor::new(Vec::new());
    pixels
        .write_to(&mut bytes, if kind == 4 { ImageFormat::WebP } else { ImageFormat::Png })
        .unwrap();
    bytes.into_inner()
}

fn number_of(bytes: &[u8]) -> u8 {
    let pixels = image::load_from_memory(bytes).unwrap().crop_imm(0, 0, 16, 16).into_rgb8();
    let red: usize = pixels.pixels().map(|pixel| usize::from(pixel[0])).sum();
    (red / pixels.pixels().len()) as u8 / RED_STEP
}

/// How many questions with images were asked, and how many of those were answered.
fn run(seed: u64) -> (usize, usize) {
    let mut random = Rng::with_seed(seed);
    let hidden = Hidden::random(&mut random);
    let answered_with = Arc::new(Mutex::new(Vec::new()));
    let (log, limits, known) =
        (Arc::clone(&answered_with), hidden.clone(), Mutex::new(HashMap::new()));
    let rig = rig_in("chat", move |seen| {
        let number = |bytes: &Vec<u8>| {
            *known.lock().unwrap().entry(bytes.clone()).or_insert_with(|| number_of(bytes))
        };
        let numbers: Vec<_> = seen.images.iter().map(number).collect();
        if let Some(refusal) = limits.refusal(seen, &numbers) {
            return refusal;
        }
        let Some(question) = seen
            .texts
            .iter()
            .rfind(|text| text.starts_with("question "))
            .filter(|_| seen.body["tools"].is_array())
        else {
            return seen.reply(Say::text("an aside"));
        };
        let to_read =
            question.lines().next().unwrap().split_once(" read ").filter(|_| !seen.follows_result);
        *log.lock().unwrap() = numbers;
        seen.reply(
            to_read
                .map_or(Say::text("answer"), |(_, files)| Say::read(files.split(' ')))
                .signed(seen.model()),
        )
    });
    for dialect in DIALECTS {
        rig.set(&format!("models.{dialect}.dialect"), dialect);
    }
    for number in 0..NUMBERS {
        rig.write(number.to_string(), picture(number, &mut random));
    }
    rig.write("log", "a line of a log\n".repeat(random.usize(1..3000)));

    let (mut model, mut stored, mut tally) = (DIALECTS[random.usize(..3)], Vec::new(), (0, 0));
    let mut ask = |model: &str, prompt: &str, images: &[u8]| {
        let (before, mut command) = (rig.server.count(), rig.command("wave"));
        command.args(["-n", "-m", model, prompt]).args((!stored.is_empty()).then_some("-c"));
        let run =
            command.args(images.iter().flat_map(|number| ["-i".into(), number.to_string()])).run();
        let context = format!(
            "seed {seed}, {hidden:?}, {:?} {images:?}: {}",
            prompt.lines().next(),
            run.stderr
        );
        let answers = if prompt.contains(" read ") { 2 } else { 1 };
        assert!(rig.server.count() - before <= 8 * answers, "too many requests; {context}");
        if run.status == 0 {
            let got = answered_with.lock().unwrap();
            assert!(
                run.text() == "answer\n" && images.iter().all(|it| got.contains(it)),
                "answered blind; {context}"
            );
            stored.push(prompt.lines().next().unwrap().to_owned());
        } else {
            assert!(run.status == 1 && run.text().is_empty(), "a bad failure; {context}");
            assert!(!images.is_empty() || answers == 2, "a dead end; {context}");
        }
        run.status == 0
    };
    ask(model, "question 0", &[]);
    for turn in 1..=TURNS {
        if random.u8(..4) == 0 {
            model = DIALECTS[random.usize(..3)];
        }
        let images: Vec<_> = (0..random.usize(..3)).map(|_| random.u8(..NUMBERS)).collect();
        let read = ["", "", " read log", " read 1 7", " read 8 log 9 10"][random.usize(..5)];
        let is_answered = ask(
            model,
            &format!("question {turn}{read}\n{}", "word ".repeat(random.usize(..400))),
            &images,
        );
        if !images.is_empty() {
            tally = (tally.0 + 1, tally.1 + usize::from(is_answered));
        }
        ask(model, &format!("question {turn}, plain"), &[]);
    }
    let history = rig.wave(&["history", "show"]).exits(0);
    assert!(
        stored.iter().all(|question| history.text().contains(&format!("{question}\n"))),
        "seed {seed} lost a turn"
    );
    tally
}

#[test]
fn no_limit_ends_a_conversation_and_no_answer_lacks_a_new_image() {
    let seeds = std::env::var("WAVE_TEST_SEEDS").unwrap_or("0..24".into());
    let [first, end] =
        <[&str; 2]>::from(seeds.split_once("..").unwrap()).map(|it| it.parse::<u64>().unwrap());
    let (asked, answered) =
        (first..end).map(run).fold((0, 0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
    eprintln!("{answered} of {asked} questions with images were answered");
    // Refusing every image would keep the promises above too.
    assert!(answered * 3 > asked * 2);
}
