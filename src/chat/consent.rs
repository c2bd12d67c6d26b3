//! Asking the user whether a tool may run.

use std::io::{self, IsTerminal};
use std::sync::Arc;

use super::Screen;
use crate::mcp::client::{Approver, Consent};
use crate::records::{Text, text};

/// None without a terminal to ask on.
pub fn approver(screen: &Arc<Screen>) -> Option<Approver> {
    let screen = Arc::clone(screen);
    let ask = move |tool: &str, arguments: &str| {
        let choices =
            Text::from(("Allow? [y]es, [a]lways, [N]o: ", "是否允许？[y] 是，[a] 总是，[N] 否："));
        // In full: what is approved must be what was shown.
        let call = text::one_line(&format!("{tool} {arguments}"));
        let answer = screen.inquire(&format!("{call}\n{}", choices.localized()));
        match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => Consent::Once,
            "a" | "always" => Consent::Always,
            _ => Consent::No,
        }
    };
    can_inquire().then(|| Arc::new(ask) as Approver)
}

pub fn can_inquire() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}
