//! `manifest.json`: a build's packs, for installers and build scripts.

use datac_loader::{Pack, PackEntry, PackSet};
use serde_json::{Value, json};

pub const MANIFEST_FILE: &str = "manifest.json";

/// `packs` are the bytes of the set's packs, in its order.
pub fn manifest(set: PackSet<'_>, packs: &[&[u8]]) -> Vec<u8> {
    let needs = |bytes| Pack::open(bytes).into_iter().flat_map(Pack::needs).collect();
    manifest_of(set, packs.iter().map(|bytes| (blake3::hash(bytes), needs(bytes))))
}

/// `details` has each pack's hash and the chunks that it needs.
pub fn manifest_of<'a>(
    set: PackSet<'_>,
    details: impl Iterator<Item = (blake3::Hash, Vec<&'a str>)>,
) -> Vec<u8> {
    let hex = |digest: [u8; 32]| blake3::Hash::from(digest).to_string();
    let describe = |(entry, (hash, needs)): (PackEntry<'_>, (blake3::Hash, Vec<&str>))| {
        json!({
            "file": entry.to_string(),
            "chunk": entry.chunk(),
            "locale": entry.locale(),
            "install": if entry.is_streamed() { "streamed" } else { "first" },
            "needs": needs,
            "size": entry.size(),
            "blake3": hash.to_string(),
            "digest": hex(entry.digest()),
        })
    };
    let mut manifest = json!({
        "format": datac_loader::format::VERSION,
        "project": set.project(),
        "target": set.target(),
        "build": hex(set.digest()),
        "gameplay_hash": set.gameplay_hash().map(|hash| format!("{hash:016x}")),
        "source_locale": set.source_locale(),
        "size": set.packs().map(PackEntry::size).sum::<usize>(),
        "packs": set.packs().zip(details).map(describe).collect::<Value>(),
    });
    if let (Some(members), None) = (manifest.as_object_mut(), set.gameplay_hash()) {
        members.shift_remove("gameplay_hash");
    }
    format!("{manifest:#}\n").into()
}
