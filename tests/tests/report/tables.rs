//! Tables, rows, plots, and getting about.

use std::time::Instant;

use datac_tests::{Project, shared};
use serde_json::json;

use super::browser::{ENTER, TAB, in_browsers};
use super::{in_order, reported, sample};

const MARKUP: &str = "<img src=x onerror=alert(1)></script>'\\";

fn items() -> Project {
    let project = Project::new(
        "enums: {Rarity: [poor, fine, epic]}
structs: {Stats: {fields: {power: i32}}}
tables:
  items:
    source: items.csv
    key: id
    fields: {id: string, price: u64, cooldown: duration, rarity: Rarity, stats: Stats, note: string?}
  shops: {source: shops.csv, key: id, fields: {id: u32, name: string}}
  stock: {source: stock.csv, key: [shop, item], fields: {shop: ref<shops>, item: ref<items>}}
  tips: {source: tips.csv, fields: {tip: string}}",
    );
    let items = format!(
        "id,price,cooldown,rarity,stats.power,note
axe,18446744073709551615,1s500ms,epic,-5,{MARKUP}
__proto__,9,600ms,fine,10,
ore,18446744073709551614,1m,poor,-40,
"
    );
    let project = project.with("items.csv", items).with("shops.csv", "id,name\n25,Forge\n");
    reported(project.with("stock.csv", "shop,item\n25,axe\n").with("tips.csv", "tip\nRun\nHide\n"))
}

#[test]
fn columns_sort_by_value_and_data_stays_text() {
    in_browsers(&items(), |browser| {
        let order = |column: &str| {
            browser.click(&format!("[id='sort-{column}']")).texts(".rows tr + tr th").join(" ")
        };
        browser.open("table=items");
        assert_eq!(order("price"), "__proto__ ore axe");
        assert_eq!(order("price"), "axe ore __proto__");
        assert_eq!(order("cooldown"), "__proto__ axe ore");
        assert_eq!(order("rarity"), "ore __proto__ axe");
        assert_eq!(order("stats.power"), "ore axe __proto__");
        in_order(&browser.text(), &["18446744073709551614", "18446744073709551615", MARKUP]);
        assert_eq!(browser.click("#q").press("ONERROR epic").texts(".rows tr + tr th"), ["axe"]);
        assert!(browser.click(".rows tr + tr th a").text().contains(MARKUP));
        assert_eq!(browser.texts("main img").len(), 0);
        in_order(&browser.text(), &["Referred to by", "stock (1)", "25 Forge · axe", "item"]);
        assert!(browser.open("table=items&key=__proto__").text().contains("600ms"));
    });
}

#[test]
fn an_address_keeps_its_row_or_says_that_it_is_gone() {
    let project = items();
    in_browsers(&project, |browser| {
        let last = |table: &str| browser.open(table).click(".rows tr:last-child th a").address();
        let (ore, hide) = (last("table=items"), last("table=tips"));
        project.edit("items.csv", "note\n", &format!("note\n{},1,1s,poor,1,\n", browser.name));
        project.edit("tips.csv", "tip\n", &format!("tip\n{}\n", browser.name));
        project.run(&["report"]).exits(0);
        assert_eq!(browser.open(&ore).texts("h1"), ["items / ore"]);
        assert_eq!(browser.open(&hide).texts("dd"), ["Hide"]);
        assert!(browser.open("table=items&key=gone").text().contains("There is no row gone."));
        assert!(browser.visit("table=items&row=2").text().contains("by its position"));
    });
}

#[test]
fn plots_link_to_their_rows() {
    in_browsers(&items(), |browser| {
        browser.open("plot=items&x=cooldown").click("#y option[value='stats.power']");
        let points = browser.texts(".point title");
        assert_eq!(points[0], "axe: cooldown 1s500ms, stats.power -5");
        assert_eq!(points.len(), 3);
        in_order(
            &browser.text(),
            &["cooldown, in seconds", "How stats.power is spread", "median", "30-40-5-11.666710"],
        );
        assert_eq!(browser.click(".point:last-of-type circle").address(), "table=items&key=ore");
        assert_eq!(
            browser.open("plot=items&x=cooldown").texts(".bar title"),
            ["0.6 to 1.5: 2 rows", "60: 1 row"]
        );
        assert_eq!(browser.click(".bar rect").texts(".rows tr + tr th"), ["axe", "__proto__"]);
        assert_eq!(browser.open("plot=items&x=rarity").texts("td"), ["epic", "1", "fine", "1", "poor", "1"]);
    });
}

#[test]
fn a_maps_keys_are_columns_too() {
    in_browsers(&sample(), |browser| {
        let points =
            browser.open("plot=monsters&x=stats.speed&y=stats.vitality&q=boar").texts(".point title");
        assert_eq!(points, ["fen_boar: stats.speed 6.5, stats.vitality 320"]);
    });
}

#[test]
fn heat_maps_share_a_scale_and_curves_have_axes() {
    let project = Project::new(
        "structs: {Matrix: {fields: {columns: list<string>, rows: list<string>, rates: list<list<f64>>}}}
tables: {meta: {source: meta.yaml, single: true, fields: {matrices: list<Matrix>, growth: curve}}}",
    );
    let meta = "matrices:
  - {rows: ['1', '2'], columns: [red, blue], rates: [[46.9, 51], [53.1, 50]]}
  - {rows: [a, b], columns: [c, d], rates: [[51, 70], [60, 65]]}
growth: {0: 10, 7: 25, 20: 110}";
    in_browsers(&reported(project.with("meta.yaml", meta)), |browser| {
        assert_eq!(browser.open("table=meta").texts(".heat th")[..5], ["", "red", "blue", "1", "2"]);
        let colours = browser.run("return all('.heat td').map((it) => getComputedStyle(it).backgroundColor)");
        assert!(colours[1] == colours[4] && colours[0] != colours[4], "{colours}");
        assert_eq!(browser.texts(".legend"), ["46.9  70"; 2]);
        assert_eq!(browser.texts(".tick"), ["0", "5", "10", "15", "20", "20", "40", "60", "80", "100"]);
        assert_eq!(browser.texts(".points td"), ["0", "7", "20", "10", "25", "110"]);
    });
}

#[test]
fn a_target_near_its_budget_is_marked() {
    let project = items();
    let size = project.build().read("out/default/base.pack").len();
    let targets =
        format!("targets: {{a: {{budget: {}}}, b: {{budget: {}}}}}\ntables:", size * 100 / 93, size * 5);
    project.edit("datac.yaml", "tables:", &targets);
    in_browsers(&reported(project), |browser| {
        let colours =
            browser.open("").run("return all('.gauge i').map((it) => getComputedStyle(it).backgroundColor)");
        assert_ne!(colours[0], colours[1]);
        assert_eq!(browser.text().matches("nearly full").count(), 1);
    });
}

#[test]
fn the_place_and_the_focus_are_kept() {
    let fields = Vec::from_iter((0..40).map(|field| format!("field_{field}")));
    let rows = (0..100).map(|row| format!("r{row}{}\n", format!(",{row}").repeat(40)));
    let project = Project::new(&format!(
        "tables: {{wide: {{source: wide.csv, key: id, fields: {{id: string, {}: i32}}}}}}",
        fields.join(": i32, ")
    ));
    let project =
        reported(project.with("wide.csv", format!("id,{}\n{}", fields.join(","), String::from_iter(rows))));
    in_browsers(&project, |browser| {
        let place =
            || browser.run("return [scrollY, one('.scroll').scrollLeft, document.activeElement.textContent]");
        assert_eq!(
            browser.open("table=wide").press(TAB).run("return document.activeElement.textContent"),
            "Plots"
        );
        browser.run("one('#sort-field_39').focus()");
        let left = place()[1].take();
        assert!(left.as_f64() > Some(1000.0));
        browser.press(ENTER).press(ENTER);
        assert_eq!(browser.texts(".rows tr + tr th")[0], "r99");
        assert_eq!((place()[1].take(), place()[2].take()), (left, json!("field_39 ↓")));
        browser.run("one('.rows tr:last-child a').focus()");
        let before = place();
        assert!(before[0].as_f64() > Some(1000.0));
        assert_eq!(browser.press(ENTER).texts("h1"), ["wide / r0"]);
        browser.back();
        assert_eq!(place(), before);
    });
}

#[test]
fn pages_fit_a_phone() {
    in_browsers(&sample(), |browser| {
        let pages = [
            "",
            "table=monsters",
            "plot=monsters",
            "table=conversations&key=missing_cargo",
            "table=balance_ledger",
        ];
        for page in pages {
            let widths =
                browser.open_on_phone(page).run("return [document.documentElement.scrollWidth, innerWidth]");
            assert!(widths[0].as_f64() <= widths[1].as_f64() && widths[1] == 375, "{page}: {widths}");
            assert_eq!(browser.texts("[role=alert]"), [""; 0]);
        }
        let narrowest =
            browser.run("return Math.min(...all('.heat').map((it) => it.parentNode.clientWidth))");
        assert!(narrowest.as_f64() > Some(250.0), "{narrowest}");
    });
}

/// The times are printed for the manual, and not tested.
#[test]
fn pokeapis_largest_tables_open_from_one_piece() {
    let Some(pokeapi) = shared("projects/pokeapi.yaml") else { return };
    let project = Project::empty();
    project.run(&["report", pokeapi.to_str().unwrap(), "--out", "out"]).exits(0);
    in_browsers(&project, |browser| {
        for page in
            ["table=encounter_condition_value_map", "table=encounters&page=300", "table=pokemon&key=25"]
        {
            let start = Instant::now();
            browser.open(page);
            println!("{page}: {:.2?}", start.elapsed());
            assert_eq!(browser.texts("script[src^='data/rows-']").len(), 1);
        }
        in_order(&browser.text(), &["25 pikachu", "Referred to by", "25 pikachu · 1"]);
        let waiting = "location.hash = 'table=encounters&sort=id'; onhashchange(); \
                       return getComputedStyle(one('main'), '::before').content";
        assert_eq!(browser.run(waiting), "\"Loading…\"");
    });
}
