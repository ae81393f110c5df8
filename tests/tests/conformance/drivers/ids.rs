//! The driver that `ids.rs` describes.

mod data {
    include!("data.rs");
}

use std::collections::HashMap;

use data::{Data, ItemsId, ItemsKeys, ItemsRow, LevelsId, LevelsKeys, Tags};

fn main() {
    let build = datac_loader::Build::open(std::env::args().nth(1).unwrap()).unwrap();
    let data = Data::bind(build.database()).unwrap();
    let (items, levels) = (data.items(), data.levels());
    let keys = ["sword", "stick", "ray", "axe"].map(|key| items.get(key).map_or("-", ItemsRow::id)).join(" ");
    let gold =
        |item, level| data.recipes().get(item, level).map_or("-".to_owned(), |row| row.gold().to_string());
    println!("keys: {keys} {} {} {}", levels.get(-7).unwrap().level(), gold("sword", -7), gold("sword", 0));

    let sword: ItemsId = "items:e088a67957af375d".parse().unwrap();
    let save = serde_json::to_string(&HashMap::from([(sword, ItemsId::default())])).unwrap();
    assert_eq!(save, r#"{"items:e088a67957af375d":""}"#);
    let (saved, none) =
        serde_json::from_str::<HashMap<ItemsId, ItemsId>>(&save).unwrap().drain().next().unwrap();
    println!("saved: {}", items.find(saved).unwrap().id());
    let zero = LevelsId::from(levels.get(0).unwrap());
    let is_distinct = zero != LevelsId::default() && levels.find(LevelsId::default()).is_none();
    println!("ids: {saved} {zero} [{none}] {}", if is_distinct { "distinct" } else { "same" });
    let wrong =
        ["sword", "items:", "levels:0000000000000000", "items:e088a67957af375", "items:+088a67957af375d"];
    println!("refused: {}", wrong.iter().filter(|text| text.parse::<ItemsId>().is_err()).count());

    let [blade, laser] = [ItemsKeys::BLADE, ItemsKeys::LASER].map(|id| items.find(id).unwrap());
    let level = levels.find(LevelsKeys::N0).unwrap().level();
    println!("constants: {} {} {level} {}", blade.id(), laser.id(), blade.kind() == Tags::ITEM_MELEE);

    let empty = ItemsRow::default();
    let nothing =
        ItemsId::from(empty).is_empty() && empty.upgrade().is_none() && empty == ItemsRow::default();
    let (price, id, name, weight) =
        (empty.price(), empty.id(), empty.name().as_str(), empty.stats().weight());
    let is_linked_empty = data::RecipesRow::default().item().is_empty();
    println!(
        "empty: {} {} {price} [{id}] [{name}] {weight} {nothing} {is_linked_empty}",
        empty.is_empty(),
        blade.is_empty()
    );
    println!("gameplay: {:016x}", build.set().gameplay_hash().unwrap());
}
