//! The templates in other projects than the sample game: as they come, and with changed parameters and fields.

use datac_tests::{Project, repository};

/// The rule and row of each diagnostic.
fn failures(project: &Project) -> Vec<String> {
    let describe = |found: &serde_json::Value| {
        format!("{} {}", super::name_of(found), found["row"].as_str().unwrap_or_default())
    };
    project.check().iter().map(describe).collect()
}

#[test]
fn each_asset_type_has_its_prefix() {
    let project = Project::new(
        "assets: { table: assets }\n\
         tables: { assets: { extends: std/asset, source: '*.v4asset.json', with: { orphan_types: [] } } }",
    );
    let mut expected = Vec::new();
    for (prefix, kind) in [
        ("T_", "Texture"),
        ("M_", "Material"),
        ("MI_", "MaterialInstance"),
        ("BP_", "Blueprint"),
        ("WBP_", "WidgetBlueprint"),
        ("SM_", "StaticMesh"),
        ("SK_", "SkeletalMesh"),
        ("A_", "AnimSequence"),
        ("ABP_", "AnimBlueprint"),
        ("DT_", "DataTable"),
        ("DA_", "DataAsset"),
        ("PCG_", "PCGGraph"),
        ("NS_", "NiagaraSystem"),
        ("IA_", "InputAction"),
        ("IMC_", "InputMappingContext"),
        ("L_", "Level"),
        ("LVL_", "Level"),
    ] {
        for name in [format!("{prefix}Rock"), format!("Old{prefix}Rock")] {
            project.write(format!("{name}.uasset.v4asset.json"), format!(r#"{{"asset_type": "{kind}"}}"#));
        }
        expected.push(format!("name-has-prefix Old{prefix}Rock"));
    }
    project.write("Rumble.uasset.v4asset.json", r#"{"asset_type": "HapticEffect"}"#);
    expected.sort();
    assert_eq!(failures(&project), expected);
}

#[test]
fn parameters_move_the_gates() {
    let project = Project::new(
        "tables:
  days: { extends: std/schedule, source: day.yaml, with: { tick: 15m } }
  talks: { extends: std/dialogue, source: talk.yaml, with: { max_options: 1, moralities: [kind, cruel] } }",
    )
    .with("day.yaml", "{ id: idle, start: nap, nodes: [{ id: nap, next: nap, at: '07:15' }] }")
    .with(
        "talk.yaml",
        "{ id: hello, start: hi, nodes: [{ id: hi, text: Hi, options: [{ text: Bye, end: true, morality: kind }] }] }",
    );
    assert_eq!(failures(&project), [""; 0]);
    project.edit("day.yaml", "07:15", "07:10");
    project.edit("talk.yaml", "options: [", "options: [{ text: Go, end: true }, ");
    assert_eq!(failures(&project), ["on-the-tick idle", "out-of-range hello"]);
}

#[test]
fn the_ledgers_rules_hold_over_fields_narrowed_to_enums() {
    let project = Project::copy_of(&repository().join("source-data/data/live")).with(
        "datac.yaml",
        "datac: 1
name: game
enums: { Kind: [buff, nerf, rework], Subject: [operator, faction, civilization] }
tables:
  ledger:
    extends: std/ledger
    source: balance_ledger.json
    fields: { changes.kind: Kind, tier_list.subject_type: Subject }",
    );
    assert_eq!(failures(&project), [""; 0]);
    project.edit("balance_ledger.json", "Nerf", "Rework");
    assert_eq!(failures(&project), ["required-kinds "]);
}
