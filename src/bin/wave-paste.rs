fn main() -> std::process::ExitCode {
    wave::cli::main::<wave::cli::paste::Args>()
}
