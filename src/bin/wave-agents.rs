fn main() -> std::process::ExitCode {
    wave::cli::main::<wave::cli::agents::Args>()
}
