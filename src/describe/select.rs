//! Which images a batch is for: from arguments and stdin, less what is not worth paying for.

use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{env, fs, iter};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::images::{self, OtherFormat};
use crate::paste::{self, Found, is_system_folder, locate, walk_except};
use crate::records::{Failure, Input, Origin};
use crate::transcode;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    Convertible,
    NotImage,
    SystemFolder,
    Excluded,
    Older,
}

/// An input, or a file or folder that is passed over.
pub type Choice = Result<Input, (PathBuf, Skip)>;

type Choices = Box<dyn Iterator<Item = Choice> + Send>;

pub struct Selection {
    /// Files and folders, where `-` is stdin. Without any, stdin.
    pub arguments: Vec<PathBuf>,
    pub exclusions: Exclusions,
    /// Files last changed before this are left out.
    pub since: Option<SystemTime>,
    /// Files of other formats are taken too, page by page.
    pub convert: bool,
}

/// The globs of `--exclude`, which match in any letter case.
pub struct Exclusions {
    /// For a path as it was typed, or in full.
    from_start: GlobSet,
    /// For the part of a path below the folder that is walked.
    at_any_depth: GlobSet,
}

impl Exclusions {
    pub fn new(globs: &[String]) -> Result<Self, Failure> {
        let set = |prefix: &str| {
            let mut set = GlobSetBuilder::new();
            for glob in globs {
                let glob = glob.trim_start_matches("./").trim_end_matches(path::is_separator);
                let glob = format!("{prefix}{glob}");
                set.add(
                    GlobBuilder::new(&glob)
                        .case_insensitive(true)
                        .literal_separator(true)
                        .build()?,
                );
            }
            set.build()
        };
        let sets =
            set("").and_then(|from_start| Ok(Self { from_start, at_any_depth: set("**/")? }));
        sets.map_err(|error| {
            Failure::fatal(error.to_string(), "Give --exclude a glob such as '*.gif' or 'raw/**'.")
        })
    }

    /// Whether the absolute `path` matches. It lies under `root`, which the user wrote as `typed`.
    fn matches(&self, path: &Path, root: &Path, typed: &Path) -> bool {
        if self.from_start.is_empty() {
            return false;
        }
        let below = path.strip_prefix(root).unwrap_or(path);
        let typed = typed.strip_prefix(".").unwrap_or(typed).join(below);
        self.at_any_depth.is_match(below)
            || self.from_start.is_match(typed)
            || self.from_start.is_match(path)
    }
}

impl Selection {
    /// Every input in order, and every file or folder that is passed over.
    pub fn choices(mut self) -> impl Iterator<Item = Choice> + Send {
        let mut arguments = std::mem::take(&mut self.arguments);
        if arguments.is_empty() {
            arguments.push("-".into());
        }
        let (convert, this) = (self.convert, Arc::new(self));
        let choices = arguments.into_iter().flat_map(move |argument| {
            let path = argument.to_str().map_or_else(|| argument.clone(), locate);
            let this = Arc::clone(&this);
            if argument == Path::new("-") {
                this.given(paste::inputs(Vec::new()))
            } else if path.is_dir() {
                this.walked(path)
            } else {
                this.given(iter::once(Input::from_path(&path, Origin::Named)))
            }
        });
        choices.flat_map(move |choice| match choice {
            Ok(Input::Image(image, origin)) if convert => {
                let pages = transcode::split(image).into_iter();
                let input = |page: Result<_, _>| {
                    page.map_or_else(Input::Bad, |it| Input::Image(it, origin))
                };
                pages.map(input).map(Ok).collect()
            }
            choice => vec![choice],
        })
    }

    fn walked(self: Arc<Self>, typed: PathBuf) -> Choices {
        let root = path::absolute(&typed).unwrap_or_else(|_| typed.clone());
        let (this, folder) = (Arc::clone(&self), root.clone());
        let is_excluded = move |path: &Path| this.exclusions.matches(path, &root, &typed);
        Box::new(walk_except(&folder, is_excluded).map(move |found| match found {
            Found::Skipped(file) if let Some(why) = self.skip_other(&file) => Err((file, why)),
            Found::Image(file) | Found::Skipped(file) => match self.is_older(&file) {
                true => Err((file, Skip::Older)),
                false => Ok(Input::from_path(&file, Origin::Named)),
            },
            Found::Excluded(path) if is_system_folder(&path) => Err((path, Skip::SystemFolder)),
            Found::Excluded(path) => Err((path, Skip::Excluded)),
            Found::Unreadable(failure) => Ok(Input::Bad(failure)),
        }))
    }

    /// Inputs that were named one by one, or listed by another program.
    fn given(self: Arc<Self>, inputs: impl Iterator<Item = Input> + Send + 'static) -> Choices {
        let here = env::current_dir().unwrap_or_default();
        Box::new(inputs.map(move |input| {
            let Input::Image(image, origin) = &input else { return Ok(input) };
            let skip = |path: &PathBuf| Some((path.clone(), self.skip(path, *origin, &here)?));
            match image.path.as_ref().and_then(skip) {
                Some((path, why)) => Err((path, why)),
                None => Ok(input),
            }
        }))
    }

    fn skip(&self, path: &Path, origin: Origin, here: &Path) -> Option<Skip> {
        let mut steps = path.ancestors().take_while(|above| !here.starts_with(above));
        let is_listed = origin == Origin::Listed;
        if is_listed && steps.clone().any(is_system_folder) {
            Some(Skip::SystemFolder)
        } else if steps.any(|step| self.exclusions.matches(step, here, Path::new(""))) {
            Some(Skip::Excluded)
        } else {
            // A listed path that does not exist is no file to pass over: it is a mistake to report.
            let is_other = is_listed && !images::is_image_file(path) && path.exists();
            let skip = is_other.then(|| self.skip_other(path)).flatten();
            skip.or_else(|| self.is_older(path).then_some(Skip::Older))
        }
    }

    /// Why a file that is no image is passed over, unless it is converted.
    fn skip_other(&self, file: &Path) -> Option<Skip> {
        match OtherFormat::of_file(file) {
            Some(_) => (!self.convert).then_some(Skip::Convertible),
            None => Some(Skip::NotImage),
        }
    }

    fn is_older(&self, file: &Path) -> bool {
        let changed = || fs::metadata(file).and_then(|found| found.modified());
        self.since.is_some_and(|since| changed().is_ok_and(|changed| changed < since))
    }
}
