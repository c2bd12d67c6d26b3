//! Changing how the terminal treats input, and changing it back.

use std::fs::File;
use std::io;

/// A changed mode, which lasts until it is dropped. Input that was typed ahead is kept.
pub struct Mode {
    tty: File,
    #[cfg(unix)]
    usual: rustix::termios::Termios,
}

impl Mode {
    pub(super) fn tty(&self) -> &File {
        &self.tty
    }
}

#[cfg(unix)]
mod unix {
    use rustix::termios::{self, LocalModes, OptionalActions, SpecialCodeIndex, Termios};

    use super::{File, Mode, io};

    impl Mode {
        /// Each key arrives at once, and none is echoed or becomes a signal.
        pub(in crate::terminal) fn raw() -> io::Result<Self> {
            Self::changed(make_input_raw)
        }

        /// As `raw`, and a read gives nothing after a tenth of a second of silence.
        pub(in crate::terminal) fn polling() -> io::Result<Self> {
            Self::changed(|modes| {
                make_input_raw(modes);
                modes.special_codes[SpecialCodeIndex::VMIN] = 0;
                modes.special_codes[SpecialCodeIndex::VTIME] = 1;
            })
        }

        /// Typing is not shown, and waits for whichever program reads next.
        pub fn without_echo() -> io::Result<Self> {
            Self::changed(|modes| modes.local_modes.remove(LocalModes::ECHO))
        }

        fn changed(change: impl FnOnce(&mut Termios)) -> io::Result<Self> {
            let tty = File::options().read(true).write(true).open("/dev/tty")?;
            // A background job would be stopped for changing the mode.
            if super::is_background_job() {
                return Err(io::Error::other("this is a background job"));
            }
            let usual = termios::tcgetattr(&tty)?;
            let mut modes = usual.clone();
            change(&mut modes);
            termios::tcsetattr(&tty, OptionalActions::Now, &modes)?;
            Ok(Self { tty, usual })
        }
    }

    impl Drop for Mode {
        fn drop(&mut self) {
            let _ = termios::tcsetattr(&self.tty, OptionalActions::Now, &self.usual);
        }
    }

    /// Output stays as it is, so that other programs' lines still start at the left edge.
    fn make_input_raw(modes: &mut Termios) {
        let output = modes.output_modes;
        modes.make_raw();
        modes.output_modes = output;
    }
}

#[cfg(not(unix))]
impl Mode {
    pub(super) fn polling() -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// A Windows console echoes only while a program reads a line.
    pub fn without_echo() -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(unix)]
pub(super) fn is_background_job() -> bool {
    use rustix::termios::tcgetpgrp;
    tcgetpgrp(io::stdout())
        .or_else(|_| tcgetpgrp(io::stderr()))
        .is_ok_and(|owner| owner != rustix::process::getpgrp())
}

#[cfg(not(unix))]
pub(super) fn is_background_job() -> bool {
    false
}
