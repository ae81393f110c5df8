//! Searches large maps. See `maps.rs` beside the drivers' folder.

#[allow(dead_code)]
mod data {
    include!("data.rs");
}

fn main() {
    let pack = std::fs::read(std::env::args().nth(1).unwrap() + "/base.pack").unwrap();
    let data = data::Data::open(&pack).unwrap();
    for shop in data.shops().iter() {
        let finders: [&dyn Fn(i64) -> Option<i32>; 5] = [
            &|number| shop.names().find(&*format!("é{number}")),
            &|number| shop.numbers().find((number - 50) * 0x1_0000_0001),
            &|number| shop.members().find(number as i32 - 50),
            &|number| shop.items().find(&*format!("item{number}")),
            &|number| shop.cells().find((number / 10, &*format!("c{}", number % 10))),
        ];
        for find in finders {
            print!(
                "{} ",
                (0..100).map(|number| (number + 1) * i64::from(find(number).unwrap_or(0))).sum::<i64>()
            );
        }
        println!();
    }
}
