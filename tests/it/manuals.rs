//! man/ and completions/ are made from the clap definitions. `just manuals` writes them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use clap::{Command, CommandFactory};
use clap_complete::{Generator, Shell};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};
use wave::cli;

use crate::support::{RunExt, Sandbox, files_in};

fn filters() -> [Command; 5] {
    [
        cli::paste::Args::command(),
        cli::imgcheck::Args::command(),
        cli::shrink::Args::command(),
        cli::convert::Args::command(),
        cli::agents::Args::command(),
    ]
}

/// `wave`, with each filter's own flags under `wave shrink` and so on.
fn wave() -> Command {
    filters().into_iter().fold(cli::wave::Args::command(), |wave, filter| {
        let name = filter.get_name().trim_start_matches("wave-").to_owned();
        wave.mut_subcommand(name.clone(), |_| filter.name(&*name.leak()))
    })
}

fn man_page(command: Command) -> Vec<u8> {
    let after_help = command.get_after_help().unwrap().to_string();
    let (notes, rest) = after_help.split_once("Examples:\n").unwrap();
    let (examples, statuses) = rest.split_once("Exit status:\n").unwrap();
    let mut page = Vec::new();
    let man = Man::new(command.after_help(None::<&str>).version(None::<&str>));
    man.source(concat!("wave ", env!("CARGO_PKG_VERSION"))).render(&mut page).unwrap();

    let mut roff = Roff::new();
    for (title, text) in [("NOTES", notes), ("EXAMPLES", examples), ("EXIT STATUS", statuses)] {
        if !text.trim().is_empty() {
            roff.control("SH", [title]).control("nf", []);
            for line in text.trim_end().lines() {
                roff.text([roman(line.strip_prefix("  ").unwrap_or(line))]);
            }
            roff.control("fi", []);
        }
    }
    [page, roff.to_roff().into_bytes()].concat()
}

fn generated() -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    let mut whole = wave().disable_help_subcommand(true);
    whole.build();
    let mut pages = vec![whole];
    while let Some(command) = pages.pop() {
        pages.extend(command.get_subcommands().cloned());
        let name = command.get_display_name().unwrap_or(command.get_name()).to_owned();
        // A filter's page is under its own name rather than as a subcommand.
        let own = filters().into_iter().find(|filter| filter.get_name() == name);
        let command = own.map_or(command, |filter| filter.disable_help_subcommand(true));
        files.insert(format!("man/{name}.1").into(), man_page(command));
    }
    for mut command in filters().into_iter().chain([wave()]) {
        let name = command.get_name().to_owned();
        for shell in [Shell::Bash, Shell::Zsh, Shell::Fish, Shell::PowerShell] {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command, &name, &mut script);
            files.insert(format!("completions/{shell}/{}", shell.file_name(&name)).into(), script);
        }
    }
    files
}

#[test]
fn they_match_the_clap_definitions() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let on_disk = || [files_in(&root.join("man")), files_in(&root.join("completions"))].concat();
    let expected = generated();
    if env::var_os("WAVE_WRITE_MANUALS").is_some() {
        on_disk().iter().for_each(|file| fs::remove_file(file).unwrap());
        for (path, bytes) in &expected {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), bytes).unwrap();
        }
    }
    assert_eq!(on_disk().len(), expected.len(), "run `just manuals`");
    for (path, bytes) in &expected {
        assert!(
            fs::read(root.join(path)).is_ok_and(|found| found == *bytes),
            "{path:?} has drifted: run `just manuals`"
        );
    }
}

#[test]
fn every_help_has_examples_and_exit_statuses() {
    let mut commands = vec![(Vec::new(), wave())];
    while let Some((path, command)) = commands.pop() {
        let help = Sandbox::new().command("wave").args(&path).arg("--help").run().exits(0);
        assert!(
            help.text().contains("Examples:") && help.text().contains("Exit status:"),
            "{path:?}"
        );
        commands.extend(
            command
                .get_subcommands()
                .map(|inner| ([&path[..], &[inner.get_name().to_owned()]].concat(), inner.clone())),
        );
    }
}
