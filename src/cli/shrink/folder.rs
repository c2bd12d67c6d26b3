//! `-o DIR`: results as files, none of which replaces anything.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use crate::records::{Code, Failure, Image, MediaType};

/// Leaves room for a slice number, a copy number and an extension in a name of 255 bytes.
const LONGEST_STEM: usize = 200;

pub struct Folder {
    path: PathBuf,
    /// The next copy number for each name that this run has used.
    next_copy: HashMap<String, u32>,
}

impl Folder {
    pub fn create(path: &Path) -> Result<Self, Failure> {
        let unusable = |why: &dyn std::fmt::Display| {
            let message = format!("cannot be the output folder: {why}");
            Failure::fatal(message, "Give -o a folder that you can write to.").at(path)
        };
        let absolute = path::absolute(path).map_err(|error| unusable(&error))?;
        absolute
            .to_str()
            .ok_or_else(|| unusable(&"records cannot hold a name that is not Unicode"))?;
        fs::create_dir_all(&absolute).map_err(|error| unusable(&error))?;
        Ok(Self { path: absolute, next_copy: HashMap::new() })
    }

    /// Moves the `data` of an image and its slices into files.
    pub fn store(&mut self, mut image: Image) -> Result<Image, Failure> {
        let stem = image.path.as_deref().and_then(Path::file_stem).and_then(|stem| stem.to_str());
        let stem = stem.map_or("image", |stem| &stem[..stem.floor_char_boundary(LONGEST_STEM)]);
        let stem = stem.to_owned();
        let stored = self.store_one(&mut image, &stem).and_then(|()| {
            let mut slices = image.slices.iter_mut().zip(1..);
            slices.try_for_each(|(slice, number)| {
                let (kind, number) =
                    slice.frame.map_or(("slice", number), |frame| ("frame", frame));
                self.store_one(slice, &format!("{stem}-{kind}-{number:02}"))
            })
        });
        stored.map_err(|error| {
            let folder = self.path.display();
            image.fail(Failure::new(
                Code::Unreadable,
                (
                    format!("cannot be written to {folder}: {error}"),
                    format!("无法写入 {folder}：{error}"),
                ),
                (
                    "Check the folder's permissions and free space.",
                    "请检查文件夹的权限和剩余空间。",
                ),
            ))
        })?;
        Ok(image)
    }

    fn store_one(&mut self, image: &mut Image, stem: &str) -> io::Result<()> {
        let bytes = image.data.take().unwrap_or_default();
        let extension = image.media_type.map_or("bin", MediaType::extension);
        let copy = self.next_copy.entry(format!("{stem}.{extension}")).or_insert(1);
        let path = loop {
            let suffix = if *copy == 1 { String::new() } else { format!("-{copy}") };
            let path = self.path.join(format!("{stem}{suffix}.{extension}"));
            *copy += 1;
            match File::create_new(&path) {
                Ok(mut file) => {
                    file.write_all(&bytes).inspect_err(|_| drop(fs::remove_file(&path)))?;
                    break path;
                }
                Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
                // Running the same command again adds no copies.
                Err(_) if holds(&path, &bytes) => break path,
                Err(_) => {}
            }
        };
        image.file = Some(path);
        Ok(())
    }
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    fs::symlink_metadata(path)
        .is_ok_and(|found| found.is_file() && found.len() == bytes.len() as u64)
        && fs::read(path).is_ok_and(|found| found == bytes)
}
