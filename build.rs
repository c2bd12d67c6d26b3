//! Notes whether libjpeg was built with SIMD, for `wave doctor`. Its crate decides that by itself.

use std::{env, fs};

fn main() {
    let folders = env::var_os("DEP_JPEG_INCLUDE").unwrap_or_default();
    let has_simd = env::split_paths(&folders)
        .filter_map(|folder| fs::read_to_string(folder.join("jconfig.h")).ok())
        .any(|config| config.contains("#define WITH_SIMD"));
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(jpeg_simd)");
    if has_simd {
        println!("cargo::rustc-cfg=jpeg_simd");
    }
}
