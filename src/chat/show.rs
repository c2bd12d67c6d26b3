//! Showing an image to the user. wave-shrink does the drawing, since only filters touch pixels.

use console::style;

use crate::filters::{Filter, Invocation};
use crate::records::{Failure, Image, Record};
use crate::store::temp;

/// A few rows of half blocks over the caption, or the caption alone where colour is off.
pub fn preview(image: &Image) -> String {
    let draw = || {
        let record =
            serde_json::to_vec(&Record::Image(Image { slices: Vec::new(), ..image.clone() }));
        let drawn =
            Invocation::new(Filter::Shrink).args(["--show=40x8"]).run(&record.ok()?).ok()?;
        String::from_utf8(drawn.stdout).ok().filter(|_| drawn.status.success())
    };
    let picture = console::colors_enabled().then(draw).flatten().unwrap_or_default();
    let caption = Image { path: None, ..image.clone() }.caption();
    format!("{picture}{}\n", style(caption).dim())
}

/// Draws the stored bytes; without them, opens the original. Returns the line to print below.
pub fn show(image: &Image) -> Result<String, Failure> {
    let stored = image.file.clone().filter(|file| file.is_file());
    if let Some(file) = stored.or_else(|| temp::save(image.data.as_ref()?).ok()) {
        // It inherits the terminal, to ask which kind of graphics that has.
        let drawn =
            Invocation::new(Filter::Shrink).args(["--show", "--"]).args([file]).command().status();
        return drawn.map(|_| image.caption()).map_err(|error| Filter::Shrink.unusable(error));
    }
    let label = image.label();
    Ok(match &image.path {
        Some(path) if path.is_file() => match open::that_detached(path) {
            Ok(()) => format!("{label} opened in the system viewer"),
            Err(_) => format!("{label} is {}, and no viewer could be started", path.display()),
        },
        Some(path) => format!("{label} is gone: {} no longer exists", path.display()),
        None => label,
    })
}
