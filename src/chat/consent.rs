//! Asking the user whether a tool may run.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use rustyline::error::ReadlineError;
use rustyline::{Behavior, Config, DefaultEditor};

use super::Screen;
use crate::mcp::client::{Approver, Consent};
use crate::records::text;

/// None without a terminal to ask on.
pub fn approver(screen: &Arc<Screen>) -> Option<Approver> {
    let screen = Arc::clone(screen);
    let ask = move |tool: &str, arguments: &str| {
        screen.end_line();
        // In full: what is approved must be what was shown.
        let _ = writeln!(io::stderr(), "{tool} {}", text::one_line(arguments));
        let answer = read_answer().inspect_err(|error| {
            if matches!(error, ReadlineError::Interrupted) {
                screen.hang_up.notify_one();
            }
        });
        match answer.unwrap_or_default().trim().to_lowercase().as_str() {
            "y" | "yes" => Consent::Once,
            "a" | "always" => Consent::Always,
            _ => Consent::No,
        }
    };
    (io::stdin().is_terminal() && io::stderr().is_terminal()).then(|| Arc::new(ask) as Approver)
}

fn read_answer() -> rustyline::Result<String> {
    // What was typed while the model worked is no answer to this question.
    #[cfg(unix)]
    let _ = rustix::termios::tcflush(io::stdin(), rustix::termios::QueueSelector::IFlush);
    let config = Config::builder().behavior(Behavior::PreferTerm).build();
    DefaultEditor::with_config(config)?.readline("Allow? [y]es, [a]lways, [N]o: ")
}
