use console::{Style, strip_ansi_codes};

use super::Markdown;
use crate::chat::wrap;

fn rendered(source: &str, columns: usize) -> Vec<String> {
    let mut markdown = Markdown::new(Style::new());
    markdown.push(source);
    markdown.finish(columns).iter().map(|line| strip_ansi_codes(line).into()).collect()
}

#[test]
fn streaming_in_any_pieces_gives_the_same_lines() {
    let parts = [
        "\n",
        "\n",
        "\n",
        "\n\n",
        "word ",
        "中文，",
        "- ",
        "1. ",
        "  ",
        "    ",
        "> ",
        "# ",
        "**",
        "`",
        "```",
        "```rust\n",
        "| a | b |\n",
        "|---|--:|\n",
        "---",
        "===",
        "[x]",
        ": ",
        "(url)",
        "<div>",
        "\t",
        "~~",
        "a much longer run of words ",
    ];
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let source: String = (0..40).map(|_| parts[random.usize(..parts.len())]).collect();
        let (mut markdown, mut lines) = (Markdown::new(Style::new()), Vec::new());
        for character in source.chars() {
            markdown.push(&character.to_string());
            if random.u8(..8) == 0 {
                lines.extend(markdown.advance(30).finished);
            }
        }
        lines.extend(markdown.finish(30));
        let lines: Vec<_> = lines.iter().map(|line| strip_ansi_codes(line)).collect();
        assert_eq!(lines, rendered(&source, 30), "seed {seed}: {source:?}");
    }
}

#[test]
fn finished_items_and_lines_of_code_are_given_out_before_their_block_ends() {
    for source in ["- one\n- two\n- three\n", "```\none\ntw"] {
        let mut markdown = Markdown::new(Style::new());
        markdown.push(source);
        assert_eq!(markdown.advance(80).finished.len(), 2);
    }
}

#[test]
fn chinese_wraps_by_width_and_no_row_starts_with_its_punctuation() {
    let lines = rendered("**注意：**这个按钮没有对齐，请检查样式。", 24);
    assert_eq!(lines, ["注意：这个按钮没有对齐，", "请检查样式。"]);
    assert_eq!(rendered("一二三四，五", 8), ["一二三", "四，五"]);
}

#[test]
fn a_table_fits_any_width_and_loses_no_cell() {
    let table = "| 名称 | Meaning | N |\n|---|---|--:|\n| 按钮 | the thing that you press | 7 |\n";
    assert_eq!(rendered(table, 80)[2], "按钮 │ the thing that you press │ 7");
    for columns in 10..40 {
        let lines = rendered(table, columns);
        assert!(lines.iter().all(|line| wrap::width(line) <= columns), "{lines:#?}");
        assert!(["按钮", "press", "7"].iter().all(|cell| lines.concat().contains(cell)));
    }
}

#[test]
fn nothing_that_a_model_wrote_vanishes_or_steers_the_terminal() {
    for text in ["[1]: https://example.test", "Vec<String>", "<div>\nx", "3. a\n7. b"] {
        assert_eq!(rendered(text, 80).join("\n"), text);
    }
    assert_eq!(rendered("[here](https://example.test)", 80), ["here (https://example.test)"]);
    assert_eq!(rendered("a&#27;[2Jb\u{1b}[2J", 80), ["a[2Jb[2J"]);
}

#[test]
fn nesting_without_end_stays_within_the_width() {
    let lines = rendered(&format!("{} deep", ">".repeat(50_000)), 40);
    assert!(lines.len() == 1 && lines[0].ends_with("deep") && wrap::width(&lines[0]) <= 40);
}
