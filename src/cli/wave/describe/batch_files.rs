//! `--requests` and `--answers`

use std::path::Path;
use std::sync::mpsc;

use super::run::Run;
use super::tokens;
use crate::cli::Status;
use crate::describe::batch_files::{Answers, Ids, Request, RequestFiles};
use crate::describe::{Selection, Verdict};

use crate::provider::Blame;
use crate::records::{Failure, text};
use crate::results::Key;
use crate::stderr::{count_of, notice, report};

/// Requests that wait to be written.
const QUEUED_REQUESTS: usize = 4;
const NAMED_STRAYS: usize = 5;

pub async fn write_requests(
    run: &Run,
    selection: Selection,
    folder: &Path,
) -> anyhow::Result<Status> {
    let (mut results, ids) = (run.open()?, Ids::new(&run.job));
    let files = RequestFiles::new(folder, run.describer.model.dialect, run.args.per_file);
    let earlier = files.prepare(&ids)?;
    let had_requests = !earlier.is_empty();
    let (queue, requests) = mpsc::sync_channel(QUEUED_REQUESTS);
    let writing = tokio::task::spawn_blocking(move || {
        let mut requests = requests.into_iter().peekable();
        // The earlier files go only once there is something to put in their place.
        requests.peek().map_or(Ok(()), |_| files.remove(&earlier))?;
        files.write(requests)
    });
    let write = async move |key: &Key, image| {
        match run.describer.batch_request(&run.args.prompt, image).await {
            Ok(body) => match queue.send(Request { id: ids.of(key), body }) {
                Ok(()) => Verdict::Deferred,
                // The writer has failed, and its own error will say why.
                Err(_) => Verdict::failed(
                    Failure::fatal("the requests cannot be written", ""),
                    Blame::Settings,
                ),
            },
            Err(failure) => Verdict::Failed(failure.into()),
        }
    };
    let ended = run.work(&mut results, selection, Some(run.ingest()), 1, write).await;
    let (files, ended) = match writing.await? {
        Ok(files) => (files, ended),
        Err(failure) => (0, Err(failure.into())),
    };
    if had_requests && ended.is_ok() {
        let line = match files {
            0 => {
                "the earlier request files stay, as there is no new request; do not send them twice"
            }
            _ => "the earlier request files are replaced; file their answers before you send these",
        };
        run.progress.above(|| notice(line));
    }
    let (tally, folder) = (run.progress.tally(), text::one_line(&folder.to_string_lossy()));
    let summary = format!(
        "{} in {} under {folder}{}",
        count_of(tally.deferred, "request"),
        count_of(files, "file"),
        tally.rest()
    );
    run.conclude(results, ended, summary).await
}

pub async fn file_answers(run: &Run, selection: Selection) -> anyhow::Result<Status> {
    let mut results = run.open()?;
    let mut answers = Answers::new(Ids::new(&run.job), &run.describer, &results);
    let read = run.args.answers.iter().try_for_each(|path| answers.file(path, &mut results));
    let Answers { failures, mut strays, count, used, .. } = answers;
    let read = read.and_then(|()| match count {
        0 if !strays.is_empty() => Err(strays.swap_remove(0)),
        _ => Ok(()),
    });
    let ended = match read {
        Err(failure) => Err(failure.into()),
        Ok(()) => {
            run.progress.above(|| strays.iter().take(NAMED_STRAYS).for_each(report));
            let look_up = async |key: &Key, _| {
                let failure = key.image.as_ref().and_then(|image| failures.get(image));
                failure.map_or(Verdict::Deferred, |it| Verdict::failed(it.clone(), Blame::Request))
            };
            run.work(&mut results, selection, None, 1, look_up).await
        }
    };

    let (tally, unplaced) = (run.progress.tally(), results.unplaced());
    if unplaced > 0 {
        let line = format!(
            "{} kept without a path, until a run meets the same images",
            count_of(unplaced, "answer")
        );
        run.progress.above(|| notice(line));
    }
    let unanswered = match tally.deferred {
        0 => String::new(),
        count => format!(", {count} still without an answer"),
    };
    let summary =
        format!("{} described{}{unanswered}; {}", tally.described, tally.rest(), tokens(used));
    let status = run.conclude(results, ended, summary).await?;
    let is_whole = tally.deferred == 0 && strays.is_empty();
    Ok(if is_whole { status } else { status.max(Status::ItemFailed) })
}
