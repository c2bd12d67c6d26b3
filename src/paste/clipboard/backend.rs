//! Which ways to the clipboard this machine has. All are chosen at run time.

use std::env;
use std::path::PathBuf;

use super::Offer;
use super::helper::{WlPaste, Xclip};
use super::problem::{self, Problem};
use super::script::Snapshot;
use crate::paste::locate::is_wsl;
use crate::records::Failure;

const OVERRIDE: &str = "WAVE_CLIPBOARD";
/// For a WSL that keeps Windows' folders off its PATH.
const POWERSHELL_FROM_WSL: &str = "/mnt/c/Windows/System32/WindowsPowerShell/v1.0/powershell.exe";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Backend {
    Osascript,
    PowerShell,
    WlPaste,
    Wayland,
    Xclip,
    X11,
}

impl Backend {
    const ALL: [Self; 6] =
        [Self::Osascript, Self::PowerShell, Self::WlPaste, Self::Wayland, Self::Xclip, Self::X11];

    pub fn name(self) -> &'static str {
        match self {
            Self::Osascript => "osascript",
            Self::PowerShell => "powershell",
            Self::WlPaste => "wl-paste",
            Self::Wayland => "wayland",
            Self::Xclip => "xclip",
            Self::X11 => "x11",
        }
    }

    /// The back end that the user named, else those that apply here.
    pub fn wanted() -> Result<Vec<Self>, Failure> {
        let name = env::var_os(OVERRIDE).unwrap_or_default();
        let name = name.to_string_lossy().trim().to_ascii_lowercase();
        if name.is_empty() {
            return Ok(Self::detect());
        }
        let named = Self::ALL.into_iter().find(|backend| backend.name() == name);
        named.map(|backend| vec![backend]).ok_or_else(|| {
            Failure::fatal(
                format!("{OVERRIDE} names no back end: `{name}`"),
                format!("Unset it, or use one of {}.", Self::ALL.map(Self::name).join(", ")),
            )
        })
    }

    fn detect() -> Vec<Self> {
        if cfg!(target_os = "macos") {
            return vec![Self::Osascript];
        }
        if cfg!(windows) {
            return vec![Self::PowerShell];
        }
        let mut found = Vec::new();
        // WSLg passes on neither copied files nor PNG, so Windows itself is asked first.
        if is_wsl() && Self::PowerShell.is_installed() {
            found.push(Self::PowerShell);
        }
        for (display, helper, builtin) in
            [("WAYLAND_DISPLAY", Self::WlPaste, Self::Wayland), ("DISPLAY", Self::Xclip, Self::X11)]
        {
            if is_set(display) {
                found.push(if helper.is_installed() { helper } else { builtin });
            }
        }
        if found.is_empty() {
            found.extend([Self::Osascript, Self::PowerShell].iter().filter(|b| b.is_installed()));
        }
        found
    }

    fn is_installed(self) -> bool {
        self.program().is_ok()
    }

    fn program(self) -> Result<PathBuf, Problem> {
        let names: &[&str] = match self {
            Self::PowerShell if is_wsl() => &["powershell.exe", "pwsh.exe", POWERSHELL_FROM_WSL],
            // Not `pwsh`: on Linux that is a PowerShell without Windows' clipboard.
            Self::PowerShell => &["powershell.exe", "pwsh.exe", "powershell"],
            _ => &[self.name()],
        };
        names.iter().find_map(|name| which::which(name).ok()).ok_or(Problem::NoHelper(None))
    }

    pub fn open(self) -> Result<Box<dyn Offer>, Problem> {
        Ok(match self {
            Self::Osascript => Box::new(Snapshot::of_macos(self.program()?)),
            Self::PowerShell => Box::new(Snapshot::of_windows(self.program()?)),
            Self::WlPaste => Box::new(WlPaste(self.program()?)),
            Self::Xclip => Box::new(Xclip(self.program()?)),
            #[cfg(all(unix, not(target_vendor = "apple")))]
            Self::Wayland => Box::new(super::builtin::Wayland),
            #[cfg(all(unix, not(target_vendor = "apple")))]
            Self::X11 => Box::new(super::builtin::X11),
            #[cfg(not(all(unix, not(target_vendor = "apple"))))]
            Self::Wayland | Self::X11 => return Err(Problem::NoHelper(None)),
        })
    }
}

/// Why there is no back end to try.
pub fn none_applies() -> Failure {
    if is_wsl() {
        Problem::NoHelper(None).explain(Backend::PowerShell)
    } else {
        problem::no_display()
    }
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}
