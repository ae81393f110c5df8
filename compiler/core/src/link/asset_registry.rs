//! The registry of assets: files under mounts, lists of art kept elsewhere, and text stand-ins.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use datac_host::files::Matches;
use datac_read::unreal::asset_path;
use datac_schema::diagnostic::{Code, Diagnostic, quote};
use datac_schema::model::{ChunkId, Mount, Schema};
use datac_schema::names::{loose, normal_form};
use foldhash::HashMap;
use globset::{GlobBuilder, GlobMatcher};

use super::Referent;
use crate::db::{Db, apply, boundary_query};
use crate::project::{find_files, read_text, schema};
use crate::rows::{Edition, row_key_text, show};
use crate::tables::{placement, rows};

/// The kinds that a file's name shows, unless the project says otherwise: by its extension, or by the
/// prefix that Unreal's conventions give it.
const USUAL_KINDS: [(&str, &str); 12] = [
    ("Texture", "{T_*,*.png,*.jpg,*.jpeg,*.tga,*.dds,*.exr,*.ktx,*.ktx2,*.psd,*.webp}"),
    ("Sound", "{*.wav,*.ogg,*.mp3,*.flac,*.opus,*.wem}"),
    ("Font", "{*.ttf,*.otf}"),
    ("Mesh", "{SM_*,SK_*,*.fbx,*.gltf,*.glb,*.obj}"),
    ("StaticMesh", "{SM_*,*.fbx,*.gltf,*.glb,*.obj}"),
    ("SkeletalMesh", "{SK_*,*.fbx,*.gltf,*.glb}"),
    ("Material", "{M_*,MI_*}"),
    ("MaterialInstance", "MI_*"),
    ("Blueprint", "{BP_*,WBP_*,ABP_*}"),
    ("WidgetBlueprint", "WBP_*"),
    ("AnimBlueprint", "ABP_*"),
    ("Level", "{L_*,LVL_*,*.umap}"),
];

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Asset {
    /// As a pack holds it.
    pub path: String,
    pub kinds: Vec<String>,
    /// The kind was stated, and not guessed from the name by the usual conventions.
    is_kind_stated: bool,
    pub chunk: ChunkId,
    pub only: Vec<String>,
    /// Its stand-in's row.
    pub row: Option<u32>,
}

impl Asset {
    /// The kind that the project gives it.
    pub(crate) fn stated_kind(&self) -> Option<&str> {
        self.kinds.first().filter(|_| self.is_kind_stated && self.kinds.len() == 1).map(String::as_str)
    }

    /// An asset of no known kind may be anything, and a guess says nothing about a kind that it cannot name.
    pub fn may_be(&self, kind: &str) -> bool {
        let is = |known: &str| {
            loose(known).trim_end_matches("2d") == loose(kind).trim_end_matches("2d")
                || loose(known).ends_with(&loose(kind))
        };
        self.kinds.is_empty()
            || self.kinds.iter().any(|known| is(known))
            || !self.is_kind_stated && !USUAL_KINDS.iter().any(|usual| is(usual.0))
    }
}

#[derive(Default, PartialEq, Eq)]
pub struct Assets {
    pub assets: Vec<Asset>,
    /// Paths in lower case.
    by_path: HashMap<String, u32>,
    /// Stand-ins that lie under no mount, which any path that ends in their name finds.
    by_name: HashMap<String, u32>,
    pub diagnostics: Vec<Diagnostic>,
    incomplete: bool,
}

impl Hash for Assets {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { assets, by_path, by_name, diagnostics, incomplete } = self;
        let (by_path, by_name) = (BTreeMap::from_iter(by_path), BTreeMap::from_iter(by_name));
        (assets, by_path, by_name, diagnostics, incomplete).hash(state);
    }
}

impl Assets {
    pub fn find(&self, path: &str) -> Referent {
        let path = path.to_lowercase();
        match self.by_path.get(&path).or_else(|| self.by_name.get(path.rsplit('/').next()?)) {
            Some(&position) => Referent::Entry(position),
            None if self.incomplete => Referent::Unknown,
            None => Referent::Missing,
        }
    }

    /// What a pack holds for `written`: its registered spelling, since consoles mind case.
    pub fn spelling<'a>(&'a self, entry: u32, written: &'a str) -> &'a str {
        let path = &self.assets[entry as usize].path;
        if path.to_lowercase() == written.to_lowercase() { path } else { written }
    }

    /// Registers a file under its name, and under that name with no extension.
    fn add_file(&mut self, asset: Asset) {
        let bare = without_extensions(&asset.path).to_owned();
        self.add(Asset { path: bare, ..asset.clone() });
        self.add(asset);
    }

    /// The first of two files that differ only in extension is of both their kinds.
    fn add(&mut self, asset: Asset) -> u32 {
        let position = *self.by_path.entry(asset.path.to_lowercase()).or_insert(self.assets.len() as u32);
        match self.assets.get_mut(position as usize) {
            Some(known) if known.row.is_none() && known.kinds != asset.kinds => {
                known.kinds.extend(asset.kinds)
            }
            Some(_) => {}
            None => self.assets.push(asset),
        }
        position
    }
}

fn without_extensions(path: &str) -> &str {
    let name = path.rfind('/').map_or(0, |slash| slash + 1);
    &path[..path[name..].find('.').map_or(path.len(), |dot| name + dot)]
}

struct Kinds {
    stated: Vec<(String, GlobMatcher)>,
    usual: Vec<(String, GlobMatcher)>,
}

impl Kinds {
    fn new(schema: &Schema, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let compile = |kind: &str, glob: &str| {
            GlobBuilder::new(glob).build().map(|glob| (kind.to_owned(), glob.compile_matcher()))
        };
        let stated =
            schema.assets.kinds.iter().flat_map(|(kind, globs)| globs.iter().map(move |glob| (kind, glob)));
        let stated = stated.filter_map(|(kind, (glob, span))| {
            let invalid = |error: globset::Error| {
                Diagnostic::error(
                    Code::Syntax,
                    span.clone(),
                    format!("this is not a valid glob: {}", error.kind()),
                )
            };
            compile(kind, glob).map_err(|error| diagnostics.push(invalid(error))).ok()
        });
        Self {
            stated: stated.collect(),
            usual: USUAL_KINDS.iter().filter_map(|(kind, glob)| compile(kind, glob).ok()).collect(),
        }
    }

    fn asset(&self, path: String, mount: Option<&Mount>) -> Asset {
        let name = path.rsplit('/').next().unwrap_or_default();
        let matching = |kinds: &[(String, GlobMatcher)]| {
            kinds.iter().filter(|kind| kind.1.is_match(name)).map(|kind| kind.0.clone()).collect::<Vec<_>>()
        };
        let stated = matching(&self.stated);
        let (is_kind_stated, kinds) =
            if stated.is_empty() { (false, matching(&self.usual)) } else { (true, stated) };
        let (chunk, only) =
            mount.map_or((ChunkId::BASE, Vec::new()), |mount| (mount.chunk, mount.only.clone()));
        Asset { path, kinds, is_kind_stated, chunk, only, row: None }
    }
}

/// The mount that a file lies deepest in, and the file's path under that mount's root.
fn mounted<'a>(mounts: &'a [Mount], file: &str) -> Option<(&'a Mount, String)> {
    let inside = |mount: &'a Mount| {
        let rest =
            if mount.folder == "." { file } else { file.strip_prefix(&mount.folder)?.strip_prefix('/')? };
        Some((
            mount,
            normal_form(&if mount.root.is_empty() {
                rest.to_owned()
            } else {
                format!("{}/{rest}", mount.root)
            })
            .into_owned(),
        ))
    };
    mounts.iter().filter_map(inside).max_by_key(|(mount, _)| mount.folder.len())
}

#[apply(boundary_query)]
pub fn assets(db: &dyn Db) -> Assets {
    let (schema, mut registry) = (schema(db), Assets::default());
    let (kinds, mounts) = (Kinds::new(schema, &mut registry.diagnostics), &schema.assets.mounts);
    if let Some((table, kind)) = schema.assets.table {
        let (rows, placement) = (rows(db, Edition::plain(table)), placement(db, table));
        registry.incomplete |= rows.incomplete;
        for (row, number) in rows.iter().zip(0..) {
            let Some(key) = row_key_text(schema, table, row) else { continue };
            let is_its_file =
                |(_, path): &(&Mount, String)| without_extensions(path).rsplit('/').next() == Some(&key);
            let (mount, path) = mounted(mounts, &row.owner.file).filter(is_its_file).unzip();
            let mut asset = Asset {
                row: Some(number),
                ..kinds.asset(
                    path.as_deref().map_or(key.clone(), |path| without_extensions(path).to_owned()),
                    mount,
                )
            };
            if let Some(position) = kind.filter(|&position| row.field(position).has_value()) {
                (asset.kinds, asset.is_kind_stated) =
                    (vec![show(schema, row.field(position), &schema.row_fields(table)[position].ty)], true);
            }
            asset.chunk =
                placement.chunk(number).filter(|&chunk| chunk != ChunkId::BASE).unwrap_or(asset.chunk);
            let position = registry.add(asset.clone());
            match mount {
                Some(_) => _ = registry.add(Asset { path: key, ..asset }),
                None => _ = registry.by_name.entry(key.to_lowercase()).or_insert(position),
            }
        }
    }
    for mount in mounts {
        let Matches::Files(files) = db.glob(&mount.pattern()) else {
            registry.diagnostics.push(Diagnostic::error(
                Code::MissingFile,
                mount.span.clone(),
                format!("there are no files under {}", quote(&mount.folder)),
            ));
            registry.incomplete = true;
            continue;
        };
        for (mount, path) in files.iter().filter_map(|file| mounted(mounts, file)) {
            registry.add_file(kinds.asset(path, Some(mount)));
        }
    }
    for (pattern, named_at) in &schema.assets.lists {
        let files = find_files(db, pattern, named_at, &mut registry.diagnostics);
        registry.incomplete |= files.is_empty();
        for path in files {
            match read_text(db, path, None) {
                Ok(text) => text
                    .lines()
                    .filter_map(|line| listed(line, &kinds, mounts))
                    .for_each(|asset| registry.add_file(asset)),
                Err(error) => {
                    registry.diagnostics.push(*error);
                    registry.incomplete = true;
                }
            }
        }
    }
    registry
}

/// A line of a list: a path, `Kind'path'`, or a file's path as it would be in this checkout.
fn listed(line: &str, kinds: &Kinds, mounts: &[Mount]) -> Option<Asset> {
    let line = Some(line.trim()).filter(|line| !line.is_empty() && !line.starts_with('#'))?;
    let path = asset_path(line);
    let under_root =
        |mount: &&Mount| path.strip_prefix(&mount.root).is_some_and(|rest| rest.starts_with('/'));
    let mut asset =
        match (mounts.iter().filter(under_root).max_by_key(|mount| mount.root.len()), mounted(mounts, &path))
        {
            (None, Some((mount, path))) => kinds.asset(path, Some(mount)),
            (mount, _) => kinds.asset(path.to_string(), mount),
        };
    if let Some((class, _)) = line.split_once('\'').filter(|_| line.ends_with('\'')) {
        (asset.kinds, asset.is_kind_stated) =
            (class.rsplit('.').next().map(str::to_owned).into_iter().collect(), true);
    }
    Some(asset)
}
