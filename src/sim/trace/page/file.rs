//! Writing a page among Cargo's other output.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{env, fs, io};

use super::Trace;

/// File systems allow 255 bytes.
const NAME_LENGTH: usize = 200;

/// The checksums of the pages that this process has written under each path.
static WRITTEN: Mutex<BTreeMap<PathBuf, Vec<u32>>> = Mutex::new(BTreeMap::new());

impl Trace {
    /// Writes [the page](Self::html) as `target/xactor/PROGRAM/NAME.html`, and gives its full path.
    ///
    /// It replaces that of an earlier process. Another page of this process keeps its file, and this
    /// one gets a number.
    ///
    /// # Errors
    /// The file cannot be written. The error names it.
    pub fn write_page(&self, name: &str) -> io::Result<PathBuf> {
        let (page, program) = (self.html(), env::current_exe().unwrap_or_default());
        let folder = target_folder(&program).join("xactor").join(program_name(&program));
        let path = own_path(folder.join(file_name(name)), &page);
        match fs::create_dir_all(&folder).and_then(|()| fs::write(&path, page)) {
            Ok(()) => std::path::absolute(path),
            Err(error) => Err(io::Error::new(error.kind(), format!("{}: {error}", path.display()))),
        }
    }
}

/// Cargo tags its folder. A doctest's program is elsewhere, but is run inside its workspace.
fn target_folder(program: &Path) -> PathBuf {
    let here = env::current_dir().unwrap_or_default();
    let named = env::var_os("CARGO_TARGET_DIR").map(PathBuf::from).filter(|it| it.is_absolute());
    let around_program = program.ancestors().map(PathBuf::from);
    let mut folders = around_program.chain(here.ancestors().map(|folder| folder.join("target")));
    named
        .or_else(|| folders.find(|folder| folder.join("CACHEDIR.TAG").exists()))
        .unwrap_or_else(|| here.join("target"))
}

/// Without the hash that Cargo gives a test, so that the path outlasts a new build.
fn program_name(program: &Path) -> String {
    let name = program.file_stem().unwrap_or_default().to_string_lossy();
    let is_hash = |text: &str| text.len() == 16 && text.bytes().all(|it| it.is_ascii_hexdigit());
    name.rsplit_once('-').filter(|(_, end)| is_hash(end)).map_or(&*name, |(name, _)| name).into()
}

fn file_name(name: &str) -> String {
    let words = name.split(|it: char| !it.is_alphanumeric() && it != '_');
    let name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    if name.is_empty() {
        "run".into()
    } else {
        name[..name.floor_char_boundary(NAME_LENGTH)].into()
    }
}

fn own_path(stem: PathBuf, page: &str) -> PathBuf {
    let checksum = crc32fast::hash(page.as_bytes());
    let mut written = WRITTEN.lock().unwrap_or_else(PoisonError::into_inner);
    let others = written.entry(stem.clone()).or_default();
    if !others.contains(&checksum) {
        others.push(checksum);
    }
    match others.iter().take_while(|&&other| other != checksum).count() {
        0 => stem.with_extension("html"),
        earlier => stem.with_extension(format!("{}.html", earlier + 1)),
    }
}
