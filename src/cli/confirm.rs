//! A question that takes yes or no.

use std::io::{self, IsTerminal, Write};

/// Whether there is a person to ask.
pub fn is_possible() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Enter alone gives `default`, and the end of input is a no.
pub fn ask(question: &str, default: bool) -> io::Result<bool> {
    write!(io::stderr(), "{question} {} ", if default { "[Y/n]" } else { "[y/N]" })?;
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    Ok(match line.trim().to_lowercase().as_str() {
        "" => default && !line.is_empty(),
        answer => matches!(answer, "y" | "yes"),
    })
}
