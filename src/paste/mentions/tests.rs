//! Relative paths are those of the package, where Cargo runs its tests.

use std::fs;

use tempfile::TempDir;

use super::*;

/// A folder of empty files, for which `{}` stands in every text.
struct Folder(TempDir);

impl Folder {
    fn with(names: &[&str]) -> Self {
        let folder = tempfile::Builder::new().prefix("d").tempdir().unwrap();
        for name in names {
            fs::write(folder.path().join(name), "").unwrap();
        }
        Self(folder)
    }

    fn root(&self) -> &str {
        self.0.path().to_str().unwrap()
    }

    /// Each mention as it was typed, and its file's name.
    #[track_caller]
    fn finds(&self, text: &str, expected: &[(&str, &str)]) {
        let text = text.replace("{}", self.root());
        let found: Vec<_> = mentioned_paths(&text)
            .into_iter()
            .map(|Mention { span, path }| {
                assert!(path.is_absolute() && path.is_file());
                let name = path.file_name().unwrap().to_str().unwrap().to_owned();
                (text[span].replace(self.root(), "{}"), name)
            })
            .collect();
        let found: Vec<_> = found.iter().map(|(typed, name)| (&**typed, &**name)).collect();
        assert_eq!(found, expected, "{text}");
    }

    #[track_caller]
    fn misses(&self, text: &str, expected: &[&str]) {
        let missing = missing_images(&text.replace("{}", self.root()));
        let missing: Vec<_> = missing.iter().map(|name| name.replace(self.root(), "{}")).collect();
        assert_eq!(missing, expected, "{text}");
    }
}

#[test]
fn dropped_paths_are_read_as_each_terminal_quotes_them() {
    let names = ["a b.png", "c d.png", "it's (1).png", r"w\in.png", "no extension", "q\"t.png"];
    let folder = Folder::with(&names);
    folder.finds(
        r"{}/a\ b.png '{}/c d.png' ",
        &[(r"{}/a\ b.png", "a b.png"), ("'{}/c d.png'", "c d.png")],
    );
    for (typed, name) in [
        (r#""{}/a b.png""#, "a b.png"),
        ("file://{}/a%20b.png", "a b.png"),
        ("'file://{}/a b.png'", "a b.png"),
        (r"{}/it\'s\ \(1\).png", "it's (1).png"),
        (r"'{}/it'\''s (1).png'", "it's (1).png"),
        ("'{}/it's (1).png'", "it's (1).png"),
        (r#""{}/q\"t.png""#, "q\"t.png"),
        (r"{}/w\in.png", r"w\in.png"),
        (r#""{}/w\in.png""#, r"w\in.png"),
        (r"{}/no\ extension", "no extension"),
        ("'{}/no extension'", "no extension"),
    ] {
        folder.finds(typed, &[(typed, name)]);
        folder.finds(&format!("it's this: {typed} isn't it?"), &[(typed, name)]);
        folder.misses(typed, &[]);
    }
}

#[test]
fn a_windows_backslash_is_no_escape() {
    Folder::with(&["ab.png"]).finds(r"{}/a\b.png", &[]);
}

#[test]
fn prose_may_put_anything_around_a_path() {
    let folder = Folder::with(&["b c.png"]);
    for text in [
        "[Image source: @]",
        "Look at @.",
        "Look at @, then answer.",
        "(@)",
        "![shot](@)",
        "<@>",
        "**@**",
        "path=@; next",
        "@: what is it?",
        "first line\r\n@\r\nlast line",
        "请看@，然后回答",
        "请看@这张图",
        "图片路径：@。",
        "`[Image source: @]`",
    ] {
        let text = text.replace('@', "{}/b c.png");
        folder.finds(&text, &[("{}/b c.png", "b c.png")]);
        folder.misses(&text, &[]);
    }
    folder.finds("see `{}/b c.png`.", &[("`{}/b c.png`", "b c.png")]);
    folder.finds("请看“{}/b c.png”。", &[("“{}/b c.png”", "b c.png")]);
}

#[test]
fn several_paths_come_in_order() {
    let folder = Folder::with(&["a.png", "截图 1.png"]);
    let both = [("{}/截图 1.png", "截图 1.png"), ("{}/a.png", "a.png")];
    for between in [" and ", ",", ", ", "和", "、", "\n"] {
        folder.finds(&format!("{}{between}{}", both[0].0, both[1].0), &both);
    }
}

#[test]
fn relative_paths_start_at_the_working_directory() {
    let folder = Folder::with(&[]);
    folder.finds("Is src/lib.rs short?", &[("src/lib.rs", "lib.rs")]);
    folder.finds("请看Cargo.toml的内容", &[("Cargo.toml", "Cargo.toml")]);
    folder.finds("see ./Cargo.toml.", &[("./Cargo.toml", "Cargo.toml")]);
    folder.finds("src, myCargo.toml, éCargo.toml, gone/Cargo.toml, Cargo.toml.bak", &[]);
    folder.finds("https://example.com/?file=Cargo.toml", &[]);
}

#[test]
fn a_plain_space_finds_a_macos_screenshot() {
    let name = "Screenshot 2026-01-02 at 10.15.32\u{202f}AM.png";
    let typed = "{}/Screenshot 2026-01-02 at 10.15.32 AM.png";
    Folder::with(&[name]).finds(&format!("Describe {typed} please"), &[(typed, name)]);
}

#[test]
fn missing_images_are_named_whole() {
    let folder = Folder::with(&["here.png"]);
    for name in ["{}/gone.png", "{}/b c.JPG", "gone.webp", "shots/截图.png", r"C:\a\gone.png"] {
        folder.misses(&format!("Compare {{}}/here.png with {name}, twice: `{name}`."), &[name]);
    }
    folder.misses("[Image source: /no/such/b c.png]", &["/no/such/b c.png"]);
    folder.misses("请看/no/such/a.png这张图", &["/no/such/a.png"]);
    folder.misses("GET /api/users shows gone.png", &["gone.png"]);
}

#[test]
fn other_things_are_not_missing_images() {
    let folder = Folder::with(&["here.png", "b c.png"]);
    for text in [
        "https://example.com/a.png and (http://example.com/b.jpg?x=c.png) www.example.com/d.gif",
        "a .png file, any *.jpg, image/png, gone.txt, gone.png.bak, version 1.2",
        "Read {}/here.png. What does here.png show?",
        "Read {}/b c.png. What does b c.png show?",
    ] {
        folder.misses(text, &[]);
    }
}

#[test]
fn any_text_gives_ordered_spans() {
    let folder = Folder::with(&["a.png"]);
    let file = format!("{}/a.png", folder.root());
    let pieces =
        [&file, " ", "'", "\"", "\\", ".", "png", "图", "“", "”", "\n", "/", "file://", "\0"];
    let mut random = fastrand::Rng::with_seed(7);
    let mut mentions = 0;
    for _ in 0..500 {
        let text: String = (0..30).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let found = mentioned_paths(&text);
        assert!(found.iter().all(|mention| text[mention.span.clone()].contains(&file)), "{text}");
        assert!(found.is_sorted_by(|a, b| a.span.end <= b.span.start), "{text}");
        assert!(missing_images(&text).iter().all(|name| text.contains(name)), "{text}");
        mentions += found.len();
    }
    assert!(mentions > 100);
}

#[test]
fn a_path_is_found_after_long_text() {
    let folder = Folder::with(&["a.png"]);
    for filler in ["word ", "图", "a.b ", "'", "/", "x", ". "] {
        folder.finds(&format!("{} {{}}/a.png", filler.repeat(5000)), &[("{}/a.png", "a.png")]);
    }
}
