//! The site's folder. Its data is written aside a file at a time, and moved in when it is whole.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use datac_host::failure::Failure;
use datac_host::patiently;
use datac_host::write::{Output, replace_files};
use include_dir::{Dir, include_dir};
use serde::Serialize;
use tempfile::TempDir;

static PAGES: Dir = include_dir!("$CARGO_MANIFEST_DIR/embedded/report");

pub(super) struct Site {
    folder: PathBuf,
    aside: TempDir,
}

impl Site {
    pub(super) fn start(folder: PathBuf) -> Result<Self, Failure> {
        let data = folder.join("data");
        fs::create_dir_all(&data).map_err(Failure::io("create", &data))?;
        let aside = TempDir::new_in(&folder).map_err(Failure::io("write in", &folder))?;
        Ok(Self { folder, aside })
    }

    /// A page that is opened from disk may not fetch JSON, so it goes in a script. There it is a string, which
    /// a browser parses many times faster than the same values as code.
    pub(super) fn add(&self, name: &str, data: &impl Serialize) -> Result<(), Failure> {
        let json = serde_json::to_string(data).expect("its maps have strings for keys");
        let quoted = json.replace('\\', "\\\\").replace('\'', "\\'");
        let path = self.aside.path().join(format!("{name}.js"));
        fs::write(&path, format!("receive(\"{name}\", '{quoted}');\n")).map_err(Failure::io("write", &path))
    }

    pub(super) fn finish(self) -> Result<PathBuf, Failure> {
        let is_served = |path: &Path| path.extension().is_some_and(|extension| extension != "ts");
        let pages = PAGES.files().filter(|file| is_served(file.path()));
        replace_files(&Vec::from_iter(
            pages.map(|file| Output::new(self.folder.join(file.path()), file.contents())),
        ))?;
        let (data, fresh) = (self.folder.join("data"), scripts_in(self.aside.path())?);
        for name in &fresh {
            let path = data.join(name);
            patiently(|| fs::rename(self.aside.path().join(name), &path))
                .map_err(Failure::io("write", &path))?;
        }
        // The rows of a table that is gone must not linger in a site that may be handed on.
        for path in scripts_in(&data)?.difference(&fresh).map(|name| data.join(name)) {
            fs::remove_file(&path).map_err(Failure::io("remove", &path))?;
        }
        Ok(self.folder.join("index.html"))
    }
}

fn scripts_in(folder: &Path) -> Result<BTreeSet<PathBuf>, Failure> {
    let names = fs::read_dir(folder).and_then(|all| all.map(|entry| Ok(entry?.file_name().into())).collect());
    let mut names: BTreeSet<PathBuf> = names.map_err(Failure::io("read", folder))?;
    names.retain(|name| name.extension().is_some_and(|extension| extension == "js"));
    Ok(names)
}
