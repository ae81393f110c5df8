//! Opens mods over a kit and a shipped build. The stages take them for a project with layers.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use datac_host::failure::Failure;
use datac_host::files::{Disk, FileSystem, Mount, Mounts, find_project};
use datac_host::parallel::cores;
use datac_loader::format::BASE_CHUNK;
use datac_schema::diagnostic::{Diagnostic, list_of};
use datac_schema::model::{Role, SourceId};
use foldhash::HashSet;

use super::{KIT_FILE, Session};
use crate::db::{Database, Shipped, map_queries};
use crate::diagnostics::Located;
use crate::encode::kit_id;
use crate::project::{MOD_LIMITS, project};
use crate::tables::shipped_rows;

/// The folder that the kit's files are known under. No mod's has a dot in it.
pub(super) const KIT_MOUNT: &str = ".kit";

pub struct Mods<'a> {
    pub kit: &'a Path,
    pub shipped: Shipped,
    /// Each is a folder with a `datac.yaml`, or such a file under any name.
    pub mods: &'a [PathBuf],
}

pub fn require_kit(kit: &Path) -> Result<(), Failure> {
    let lack = || Failure::Usage(format!("{} is not a kit, as it has no {KIT_FILE}", kit.display()));
    kit.join(KIT_FILE).is_file().then_some(()).ok_or_else(lack)
}

impl Session {
    /// Opens the mods, all turned on. `wrap` may lay something over the disk.
    pub fn open_mods(mods: Mods<'_>, wrap: impl Fn(Disk) -> Arc<dyn FileSystem>) -> Result<Self, Failure> {
        let Mods { kit, mut shipped, mods } = mods;
        let mount =
            |name: String, folder: &Path, limit| Mount::new(name, folder, wrap(Disk::new(folder)), limit);
        let mut mounts = vec![mount(KIT_MOUNT.to_owned(), kit, None)];
        for named in mods {
            let file = find_project(Some(named)).map_err(|_| {
                Failure::Usage(format!(
                    "{} is not a mod, as it has no datac.yaml; `datac mod init` writes one",
                    named.display()
                ))
            })?;
            let folder = file.parent().unwrap_or(Path::new(""));
            let words = folder.file_name().unwrap_or("mod".as_ref()).to_string_lossy();
            let mut name = words.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "_");
            while mounts.iter().any(|other| other.name.eq_ignore_ascii_case(&name)) {
                name.push('_');
            }
            shipped
                .mods
                .push(format!("{name}/{}", file.file_name().unwrap_or_default().to_string_lossy()).into());
            mounts.push(mount(name, folder, Some(MOD_LIMITS.file)));
        }
        let file = format!("{KIT_MOUNT}/{KIT_FILE}");
        let database = Database::over(Some(Arc::new(shipped)), Arc::new(Mounts(mounts)), &file, cores());
        let mut session = Self { database, folder: PathBuf::new() };
        session.turn_on_mods();
        Ok(session)
    }

    pub(super) fn turn_on_mods(&mut self) {
        let names = self.schema().optional_layers().map(|layer| self.schema()[layer].name.clone()).collect();
        self.database.set_layers(names);
    }

    /// Fails unless the build is one that the kit describes, and is whole.
    pub fn match_kit(&self) -> Result<(), Failure> {
        let (db, schema) = (self.db(), self.schema());
        let (Some(shipped), Role::Kit { id }) = (db.shipped(), &schema.role) else { return Ok(()) };
        let Some(target) = schema.targets.first() else { return Ok(()) };
        let listed = Vec::from_iter(shipped.set.packs.iter().filter(|entry| entry.locale.is_empty()));
        let has = |chunk: &str| listed.iter().any(|entry| entry.chunk == chunk.as_bytes());
        let has_chunks =
            listed.len() == schema.chunks.len() && schema.chunks.iter().all(|chunk| has(&chunk.name));
        let base = shipped.pack(BASE_CHUNK, None).filter(|base| base.project == schema.name.as_bytes());
        if base.is_none_or(|base| kit_id(base.schema_id, &shipped.set.sections) != *id) || !has_chunks {
            let [game, own] =
                [&shipped.set.project, &shipped.set.target].map(|name| String::from_utf8_lossy(name));
            return Err(Failure::Data(format!(
                "the kit does not fit this build of `{game}` for `{own}`: it was made for `{}` on `{}`, and their fields, formulas or chunks differ; use the kit that came with this version",
                schema.name, target.name
            )));
        }
        if let Some(chunk) = schema.chunks.iter().find(|chunk| shipped.pack(&chunk.name, None).is_none()) {
            return Err(Failure::Data(format!(
                "mods are linked onto the whole game, and {}.pack is absent",
                chunk.name
            )));
        }
        let sources = Vec::from_iter(SourceId::all(schema).filter(|&source| schema[source].path.is_empty()));
        let damaged =
            map_queries(&self.database, &sources, |db, &it| shipped_rows(db, it).is_damaged.then_some(it));
        let damaged = damaged.into_iter().flatten().next();
        damaged.filter(|_| !project(db).diagnostics.iter().any(Diagnostic::is_error)).map_or(
            Ok(()),
            |source| {
                let table = &schema[schema[source].table].name;
                Err(Failure::Data(format!(
                    "the build's `{table}` is not as the kit describes it; one of them is damaged"
                )))
            },
        )
    }

    /// Gives each place the path that its file has on disk.
    pub fn show_paths(&self, diagnostics: &mut [Located]) {
        for place in diagnostics.iter_mut().flat_map(|it| it.related.iter_mut().chain([&mut it.place])) {
            place.file = self.db().shared().files.shown(&place.file).into();
        }
        // A message names a mod's file from the mod's own folder.
        for Located { diagnostic, .. } in diagnostics {
            let mount = format!("`{}/", diagnostic.span.file.split('/').next().unwrap_or_default());
            diagnostic
                .help
                .iter_mut()
                .chain([&mut diagnostic.message])
                .for_each(|text| *text = text.replace(&mount, "`"));
        }
    }

    /// Such as "the mods `a` and `b`", for those that these diagnostics lie in.
    pub fn mods_at_fault<'a>(&self, diagnostics: impl Iterator<Item = &'a Located>) -> Option<String> {
        let mount = |file: &'a str| file.split('/').next();
        let folders: HashSet<_> =
            diagnostics.filter_map(|located| mount(&located.diagnostic.span.file)).collect();
        let names = self.db().shipped()?.mods.iter().filter_map(|file| {
            let folder = file.split('/').next().filter(|folder| folders.contains(folder))?;
            let layer = self.schema().layers.iter().find(|layer| layer.span.file == *file);
            Some(layer.map_or(folder, |layer| &layer.name))
        });
        let names = Vec::from_iter(names);
        let plural = if names.len() == 1 { "" } else { "s" };
        (!names.is_empty()).then(|| format!("the mod{plural} {}", list_of(names.into_iter(), "and")))
    }
}
