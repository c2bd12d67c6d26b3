//! From arguments and stdin to fitted images, a little ahead of the requests.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::{iter, thread};

use tokio::sync::mpsc::{Receiver, channel};

use super::Progress;
use super::record::short;
use crate::filters::Ingest;
use crate::images;
use crate::paste::{self, Found, locate, walk};
use crate::records::{Extra, Failure, Image, Input, Origin};
use crate::store::temp;

/// Paths are counted this far ahead, so that the progress bar knows the time left.
const PATHS_AHEAD: usize = 30_000;
/// Images that come with their bytes are not.
const INLINE_AHEAD: usize = 4;

/// One input, and what there is to do for it.
pub struct Task {
    pub id: InputId,
    pub work: Work,
}

pub struct InputId {
    pub position: usize,
    pub path: Option<PathBuf>,
    pub hash: Option<String>,
    pub extra: Extra,
}

pub enum Work {
    Describe(Box<Image>),
    /// The same bytes are described already, or on their way.
    Reuse,
    Failed(Failure),
    /// An earlier stage's error, which that stage has printed.
    Upstream(Failure),
}

/// The tasks in input order, not fitted yet. `known` are the hashes that have a result.
pub fn tasks(
    arguments: Vec<PathBuf>,
    mut known: HashSet<String>,
    progress: Progress,
) -> impl Iterator<Item = Task> + Send {
    count_ahead(arguments, progress).enumerate().map(move |(position, input)| {
        let (path, extra, hash, work) = match input {
            Input::Image(mut image, _) => {
                let hash = identify(&mut image);
                let (path, extra) = (image.path.clone(), std::mem::take(&mut image.extra));
                match hash {
                    Ok(hash) if known.insert(hash.clone()) => {
                        (path, extra, Some(hash), Work::Describe(image.into()))
                    }
                    Ok(hash) => (path, extra, Some(hash), Work::Reuse),
                    Err(failure) => (path.or(image.file), extra, None, Work::Failed(failure)),
                }
            }
            Input::Bad(failure) => {
                (failure.path.clone(), Extra::new(), None, Work::Failed(failure))
            }
            Input::Upstream(failure) => {
                (failure.path.clone(), failure.extra.clone(), None, Work::Upstream(failure))
            }
        };
        Task { id: InputId { position, path, hash, extra }, work }
    })
}

/// Fits the images on other threads, at most `ahead` of them before they are wanted.
pub fn fitted(
    tasks: impl Iterator<Item = Task> + Send + 'static,
    ingest: Ingest,
    ahead: usize,
) -> Receiver<Task> {
    let (ready, receiver) = channel(ahead);
    let bypass = ready.clone();
    let unfitted = tasks.filter_map(move |task| match task.work {
        Work::Describe(image) => Some((task.id, Ok(*image))),
        _ => bypass.blocking_send(task).ok().and(None),
    });
    thread::spawn(move || {
        ingest.stream(unfitted).try_for_each(|(id, fitted)| {
            let work = fitted.map_or_else(Work::Failed, |image| Work::Describe(image.into()));
            ready.blocking_send(Task { id, work }).ok()
        })
    });
    receiver
}

/// The hash of the image's bytes. One without a path is saved, so that its result can name it.
fn identify(image: &mut Image) -> Result<String, Failure> {
    let data = images::load(image)?;
    if image.path.is_none() && images::media_type(&data).is_some() {
        image.path = temp::save(&data).ok();
    }
    Ok(short(blake3::hash(&data)))
}

fn count_ahead(arguments: Vec<PathBuf>, progress: Progress) -> impl Iterator<Item = Input> + Send {
    let (send, queue) = mpsc::sync_channel(PATHS_AHEAD);
    let (take_permit, permits) = mpsc::sync_channel(INLINE_AHEAD);
    let is_inline = |input: &Input| matches!(input, Input::Image(image, _) if image.data.is_some());
    thread::spawn(move || {
        for input in inputs(arguments) {
            let Some(input) = input else {
                progress.update(|tally| tally.skipped += 1);
                continue;
            };
            progress.update(|tally| tally.images += 1);
            if is_inline(&input) {
                take_permit.send(()).ok()?;
            }
            send.send(Box::new(input)).ok()?;
        }
        Some(())
    });
    queue.into_iter().map(move |input| {
        if is_inline(&input) {
            let _ = permits.try_recv();
        }
        *input
    })
}

/// Every input, or `None` for a file that is passed over.
fn inputs(arguments: Vec<PathBuf>) -> impl Iterator<Item = Option<Input>> {
    let arguments = if arguments.is_empty() { vec!["-".into()] } else { arguments };
    arguments.into_iter().flat_map(|argument| -> Box<dyn Iterator<Item = _>> {
        let path = argument.to_str().map_or_else(|| argument.clone(), locate);
        if argument == Path::new("-") {
            Box::new(paste::inputs(Vec::new()).map(|input| Some(input).filter(is_wanted)))
        } else if path.is_dir() {
            Box::new(walk(&path).map(|found| match found {
                Found::Image(file) => Some(Input::from_path(&file, Origin::Named)),
                Found::Unreadable(failure) => Some(Input::Bad(failure)),
                Found::Skipped(_) | Found::Excluded(_) => None,
            }))
        } else {
            Box::new(iter::once(Some(Input::from_path(&path, Origin::Named))))
        }
    })
}

/// A listed path that does not exist is no file to pass over: it is a mistake to report.
fn is_wanted(input: &Input) -> bool {
    match input {
        Input::Image(Image { path: Some(path), .. }, Origin::Listed) => {
            images::is_image_file(path) || !path.exists()
        }
        _ => true,
    }
}
