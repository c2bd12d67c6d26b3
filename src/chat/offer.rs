//! What is offered when a model turns out not to see.

use std::sync::Arc;

use super::Screen;
use super::consent::can_inquire;
use crate::agent::Session;
use crate::filters::in_background;
use crate::records::{Text, text};
use crate::settings::record_vision;

/// Offers to declare the session's model text-only, so that `vision` looks for it from now on.
/// Returns whether that was done, and the question is worth asking again.
pub async fn offer_vision(session: &mut Session, screen: &Arc<Screen>) -> bool {
    if session.model.vision.is_some() || !can_inquire() {
        return false;
    }
    let mut model = session.model.clone();
    model.vision = Some(false);
    let participant = session.participant(&model).await;
    let has_help = participant.is_ok_and(|participant| participant.has_vision_agent());
    if !has_help || !is_accepted(&text::one_line(&model.id), screen).await {
        return false;
    }
    match record_vision(&model.id, false) {
        Ok(path) => screen.aside((
            format!("Recorded in {}.", path.display()),
            format!("已记入 {}。", path.display()),
        )),
        // The choice still holds for this run.
        Err(failure) => screen.report(&failure),
    }
    // Without tools, it cannot call the subagent itself.
    session.auto_describe |= !model.takes_tools;
    session.model = model;
    true
}

async fn is_accepted(id: &str, screen: &Arc<Screen>) -> bool {
    let question = Text::from((
        format!(
            "{id} cannot see images.\nRecord that in your settings, and let vision look? [y/N]: "
        ),
        format!("{id} 看不了图片。\n是否记入设置，改由 vision 看图？[y/N]："),
    ));
    let screen = Arc::clone(screen);
    tokio::select! {
        answer = in_background(move || screen.inquire(question.localized())) => {
            ["y", "yes"].contains(&answer.trim().to_lowercase().as_str())
        }
        _ = tokio::signal::ctrl_c() => false,
    }
}
