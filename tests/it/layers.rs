//! Imports point one way.

use std::path::Path;

use crate::support::{files_in, read_text};

/// The top-level modules that `source` names, also inside `crate::{a, b::c}`.
fn imports(source: &str) -> Vec<&str> {
    fn name(path: &str) -> Option<&str> {
        path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next()
    }
    let paths = source.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split("};").next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.filter_map(name).collect()
}

#[test]
fn a_module_imports_only_from_those_listed_before_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let listing = read_text(root.join("lib.rs"));
    let declared =
        listing.lines().filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod "));
    let order: Vec<_> = declared.map(|name| name.trim_end_matches(';')).collect();
    let rank = |name: &str| order.iter().position(|module| *module == name);

    let mut checked = 0;
    for file in files_in(&root).iter().filter(|file| file.extension().is_some_and(|it| it == "rs"))
    {
        let top = Path::new(file.strip_prefix(&root).unwrap().iter().next().unwrap());
        let Some(own) = rank(top.file_stem().unwrap().to_str().unwrap()) else { continue };
        for import in imports(&read_text(file)) {
            assert!(rank(import) <= Some(own), "{} imports {import}", file.display());
            checked += 1;
        }
    }
    assert!(checked > 100);
}
