//! What a spreadsheet does to values, and the shapes that sheets come in.

use datac_core::db::timings::Stage;
use datac_core::driver::Session;
use datac_host::cache::Cache;
use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};

use super::{column, says, table};

/// A workbook of one sheet: rows of text parted by commas, and then whatever `finish` adds.
pub fn xlsx(rows: &[&str], finish: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut book = Workbook::new();
    finish(add_sheet(&mut book, "Data", rows));
    book.save_to_buffer().unwrap()
}

fn add_sheet<'b>(book: &'b mut Workbook, name: &str, rows: &[&str]) -> &'b mut Worksheet {
    let sheet = book.add_worksheet().set_name(name).unwrap();
    for (row, cells) in (0..).zip(rows) {
        sheet.write_row(row, 0, cells.split(',')).unwrap();
    }
    sheet
}

/// One row whose `v`, in B2, is a number in a display format.
fn number(ty: &str, value: f64, format: &str) -> datac_tests::Project {
    let format = Format::new().set_num_format(format);
    let book =
        xlsx(&["id,v", "a"], |sheet| _ = sheet.write_number_with_format(1, 1, value, &format).unwrap());
    table("t.xlsx", &format!("v: {ty}"), book)
}

#[test]
fn number_cells_read_as_they_are_shown() {
    for (ty, value, format, expected) in [
        ("u32", 4100.0, "General", "[4100]"),
        ("string", 4100.0, "General", r#"["4100"]"#),
        ("i32", 28.999_999_999_999_996, "General", "[29]"),
        ("f64", 0.1 + 0.2, "0%", "[0.3]"),
        ("f64", 1.234, "General", "[1.234]"),
        ("i64", 999_999_999_999_999.0, "0", "[999999999999999]"),
        ("time", 6.5 / 24.0, "hh:mm", r#"["06:30"]"#),
        ("time", 25.5 / 24.0, "hh:mm", r#"["25:30"]"#),
        ("time", 25.5 / 24.0, "[h]:mm", r#"["25:30"]"#),
        ("duration", 50.5 / 24.0, "[h]:mm", r#"["2d2h30m"]"#),
        ("date", 46085.0, "dd/mm/yyyy", r#"["2026-03-04"]"#),
        ("datetime", 46085.75, "dd/mm/yyyy hh:mm", r#"["2026-03-04T18:00:00Z"]"#),
    ] {
        assert_eq!(column(&number(ty, value, format), "v").replace("50h", "2d2h"), expected, "{ty} {value}");
    }
}

#[test]
fn values_that_the_spreadsheet_spoiled_are_errors() {
    for ty in ["u64", "string"] {
        says(&number(ty, 1_234_567_890_123_456_789.0, "0"), "ambiguous-value", "B2", "store it as text");
    }
    for ty in ["string", "i32", "list<i32>", "ref<t>"] {
        let found = says(&number(ty, 46085.0, "d-mmm"), "wrong-type", "B2", "turned this cell into the date");
        assert_eq!(found["sheet"], "Data");
    }
}

#[test]
fn a_formula_gives_its_result_or_an_error_but_never_a_default() {
    let with_result = |heading: &str, result: &str| {
        let formula = Formula::new("=C9").set_result(result);
        let book = xlsx(&[heading, "a"], |sheet| _ = sheet.write_formula(1, 1, formula).unwrap());
        table("t.xlsx", "v: {type: string, default: x}", book)
    };
    assert_eq!(column(&with_result("id,v", "7"), "v"), r#"["7"]"#);
    says(&with_result("id,v", "#REF!"), "wrong-type", "B2", "#REF!");
    assert!(with_result("id,#v", "#REF!").check().is_empty());
    let unsaved = raw_xlsx("", r#"<c r="B2"><f>1+1</f></c>"#);
    says(&table("t.xlsx", "v: i32?", unsaved), "wrong-type", "B2", "no saved result");
}

#[test]
fn the_1904_date_system_and_escaped_line_breaks_are_read() {
    let date = raw_xlsx(r#"<workbookPr date1904="1"/>"#, r#"<c r="B2" s="1"><v>44623</v></c>"#);
    assert_eq!(column(&table("t.xlsx", "v: date", date), "v"), r#"["2026-03-04"]"#);
    let text = raw_xlsx("", "<c r=\"B2\" t=\"inlineStr\"><is><t>a_x000D_\nb_x000D_c</t></is></c>");
    assert_eq!(column(&table("t.xlsx", "v: string", text), "v"), r#"["a\nb\nc"]"#);
}

#[test]
fn merged_cells_fill_their_rows_and_merged_headings_nest() {
    let merge = |sheet: &mut Worksheet, (top, left), (bottom, right), text| {
        sheet.merge_range(top, left, bottom, right, text, &Format::new()).unwrap();
    };
    let book = xlsx(&["id,biome", "a", "b", "c"], |sheet| merge(sheet, (1, 1), (3, 1), "marsh"));
    assert_eq!(column(&table("t.xlsx", "biome: string", book), "biome"), r#"["marsh","marsh","marsh"]"#);
    let book = xlsx(&["", "", ",x,y", "a,1,2"], |sheet| {
        merge(sheet, (0, 0), (0, 2), "Spawn points");
        merge(sheet, (1, 0), (2, 0), "id");
        merge(sheet, (1, 1), (1, 2), "at");
    });
    for source in ["t.xlsx", "t.xlsx, header: [2, 3]"] {
        assert_eq!(column(&table(source, "at: Point", &book), "at"), r#"[{"x":1,"y":2}]"#);
    }
    let book = xlsx(&["id,n", ",1", ",2", "b,3", ",4"], |sheet| merge(sheet, (1, 0), (2, 0), "a"));
    assert_eq!(column(&table("t.xlsx, continued: true", "n: list<u8>", book), "n"), "[[1,2],[3,4]]");
}

#[test]
fn blank_and_stray_cells_have_their_own_places() {
    let book = xlsx(&["id,v", "a,1"], |sheet| _ = sheet.write(1_048_575, 16_383, "oops").unwrap());
    says(&table("t.xlsx", "v: i32", book), "unknown-field", "XFD1048576", "no heading");
    says(&table("t.xlsx", "v: i32", xlsx(&["id,v", "a,1", "", "b"], |_| {})), "missing-field", "B4", "blank");
    let book = xlsx(&["id,a,b", "v,1,x"], |_| {});
    says(&table("t.xlsx, transpose: true", "v: i32", book), "wrong-type", "C2", "`x`");
    says(
        &table("t.xlsx", "v: ref<t>", xlsx(&["id,v", "rat,ratt"], |_| {})),
        "unknown-reference",
        "B2",
        "`rat`",
    );
}

#[test]
fn a_sheet_is_picked_only_where_there_is_no_doubt() {
    let mut book = Workbook::new();
    add_sheet(&mut book, "Notes", &["Read me"]);
    add_sheet(&mut book, "North", &["id,v", "a,1"]);
    assert_eq!(column(&table("t.xlsx", "v: i32", book.save_to_buffer().unwrap()), "v"), "[1]");
    add_sheet(&mut book, "South", &["id,v", "b,2"]);
    let book = book.save_to_buffer().unwrap();
    assert_eq!(column(&table("t.xlsx, sheet: south", "v: i32", &book), "v"), "[2]");
    says(&table("t.xlsx", "v: i32", &book), "invalid-setting", "9:22", "`North` or `South`");
    says(&table("t.xlsx, sheet: Suoth", "v: i32", &book), "invalid-setting", "9:22", "`South`");
}

#[test]
fn ods_has_merges_times_and_a_limit() {
    let text = |text: &str, more: &str| {
        format!(
            r#"<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>"#
        )
    };
    let time = r#"<table:table-cell office:value-type="time" office:time-value="PT25H30M00S"/>"#;
    let rows = [
        text("id", "") + &text("biome", "") + &text("at", ""),
        text("a", "") + &text("marsh", r#"table:number-rows-spanned="2""#) + time,
        text("b", "") + "<table:covered-table-cell/>" + time,
    ];
    let ods = |more: &str| {
        let rows =
            rows.iter().map(|row| format!("<table:table-row>{row}</table:table-row>")).collect::<String>();
        let content = format!(
            r#"<office:document-content><table:table table:name="S">{rows}{more}</table:table></office:document-content>"#
        );
        let mime = "application/vnd.oasis.opendocument.spreadsheet";
        let parts = [("mimetype", mime), ("META-INF/manifest.xml", "<manifest/>"), ("content.xml", &content)];
        table("t.ods", "biome: string, at: time", zip(&parts))
    };
    assert_eq!(ods("").dump("t")[1].to_string(), r#"{"id":"b","biome":"marsh","at":"25:30"}"#);
    let far = text("x", r#"table:number-columns-repeated="16000""#);
    let far = format!(r#"<table:table-row table:number-rows-repeated="999999">{far}</table:table-row>"#);
    says(&ods(&far), "limit", "1:1", "row 1000002");
    assert_eq!(ods(&format!("<!-- {far} -->")).dump("t")[1]["biome"], "marsh");
}

/// The file was written with the xlwt library, in the 1904 date system, and has B2:B3 merged.
#[test]
fn xls_has_merges_numbers_and_dates() {
    let project =
        table("t.xls", "biome: string, code: string, on: date, at: time", include_bytes!("sample.xls"));
    assert_eq!(
        project.dump("t")[1].to_string(),
        r#"{"id":"b","biome":"marsh","code":"4100","on":"2026-03-04","at":"06:30"}"#
    );
}

#[test]
fn a_workbook_that_is_too_large_or_damaged_is_refused() {
    let book = xlsx(&["id", "a"], |_| {});
    let is_sheets = |entry: &[u8]| entry.starts_with(b"PK\x01\x02") && entry.ends_with(b"xl/worksheets/");
    let entry = book.windows(46 + 14).position(is_sheets).unwrap();
    let with_size = |size: u32| [&book[..entry + 24], &size.to_le_bytes(), &book[entry + 28..]].concat();
    says(&table("t.xlsx", "", with_size(1 << 30)), "limit", "1:1", "unpacks to more than");
    says(&table("t.xlsx", "", with_size(1)), "syntax", "A1", "not the size");
    says(&table("t.xlsx", "", &book[..book.len() / 2]), "syntax", "1:1", "cut short");
}

#[test]
fn a_large_sheet_reads_the_same_however_its_xml_is_written() {
    let note = "x".repeat(300);
    let cells = |row: usize| match row {
        1 => ["id", "v", "note"].map(String::from),
        _ => [format!("k{row}"), format!("{row}.5"), format!("{note} &amp; {row}")],
    };
    let row = |row: usize| {
        let [id, v, note] = cells(row);
        let text =
            |column, text: &str| format!(r#"<c r="{column}{row}" t="inlineStr"><is><t>{text}</t></is></c>"#);
        let v = if row == 1 { text('B', &v) } else { format!(r#"<c r="B{row}" s="0" t="n"><v>{v}</v></c>"#) };
        format!(r#"<row r="{row}">{}{v}{}</row>"#, text('A', &id), text('C', &note))
    };
    let plain =
        format!("<worksheet><sheetData>{}</sheetData></worksheet>", String::from_iter((1..2000).map(row)));
    let pack = |file, bytes: Vec<u8>| super::pack(&table(file, "v: f64, note: string", bytes));
    let csv = String::from_iter((1..2000).map(|row| cells(row).join(",").replace("&amp;", "&") + "\n"));
    let without = |name: &str| {
        plain.split(name).map(|rest| rest.split_once('"').map_or(rest, |it| it.1)).collect::<String>()
    };
    let sheets = [
        plain.clone(),
        plain.replace('<', "<x:").replace("<x:/", "</x:"),
        plain.replace("><", ">\r\n  <").replace('"', "'"),
        plain.replace("</row>", "<!-- </row> --></row>").replace("&amp;", "<![CDATA[&]]>"),
        plain
            .replace("<t>x", "<r><t>x</t></r><rPh><t>y</t></rPh><r><t>")
            .replace(&format!("<r><t>{}", &note[1..]), &format!("<t>{}", &note[1..])),
        without(" r=\""),
        format!("{plain}<!-- saved by a tool -->\0"),
    ];
    let expected = pack("t.csv", csv.into());
    for (number, sheet) in sheets.iter().enumerate() {
        assert!(pack("t.xlsx", raw_sheet("", sheet)) == expected, "sheet {number}");
    }
    let cut_short = raw_sheet("", &plain[..plain.rfind("<row").unwrap()]);
    says(&table("t.xlsx", "v: f64, note: string", cut_short), "syntax", "A1", "cut short");
}

#[test]
fn a_number_format_makes_a_date_only_by_its_letters() {
    for format in [
        "0 \"days\"",
        "[Red]0",
        "0.0E+00",
        "0\\h",
        "_(0_)",
        "[$-409]0",
        "General\" m\"",
        "0;\"d\"d",
        "[>=100]0",
    ] {
        assert_eq!(column(&number("f64", 46085.0, format), "v"), "[46085.0]", "{format}");
    }
    for format in ["yyyy", "[$-409]mmm d", "\"on \"d", "[$-411]ge.m.d", "aaa", "h AM/PM"] {
        assert_eq!(column(&number("date", 46085.0, format), "v"), r#"["2026-03-04"]"#, "{format}");
    }
}

#[test]
fn a_change_to_one_sheet_types_that_sheet_alone() {
    let tables =
        ["a", "b", "c"].map(|name| format!("  {name}: {{source: t.xlsx, fields: {{id: string, n: u8}}}}\n"));
    let project = datac_tests::Project::new(&format!("tables:\n{}", tables.concat()));
    let worked_on = |text: &str, number: u8| {
        let mut book = Workbook::new();
        for (name, rows, n) in [("a", text, number), ("b", "b1", 1), ("c", "c1", 1)] {
            let rows = Vec::from_iter(["id,n"].into_iter().chain(rows.split(' ')));
            let sheet = add_sheet(&mut book, name, &rows);
            (1..rows.len()).for_each(|row| _ = sheet.write(row as u32, 1, n).unwrap());
        }
        project.write("t.xlsx", book.save_to_buffer().unwrap());
        let session = Session::open(Some(&project.path("")), Some(2)).unwrap();
        let cache = session.db().shared().open_cache(|| Cache::open(&project.path("out"))).unwrap();
        assert!(session.compile(&session.targets(&[]).unwrap(), &project.path("out")).diagnostics.is_empty());
        cache.save(false);
        let steps = session.db().shared().timings.take();
        [Stage::Unpack, Stage::Read].map(|stage| {
            let tables = steps.iter().filter(|step| step.stage == stage && step.subject != "t.xlsx");
            String::from_iter(std::collections::BTreeSet::from_iter(tables.map(|step| &*step.subject)))
        })
    };
    assert_eq!(worked_on("a1", 1), ["abc", "abc"]);
    assert_eq!(worked_on("a1", 2), ["a", "a"]);
    // A new string renumbers those of the later sheets.
    assert_eq!(worked_on("a1 a2", 2), ["abc", "a"]);
    assert_eq!([project.dump("a")[1]["id"].clone(), project.dump("c")[0]["id"].clone()], ["a2", "c1"]);
}

/// A workbook of one row, with `cell` as its B2. Style 1 is a date.
fn raw_xlsx(properties: &str, cell: &str) -> Vec<u8> {
    let text = |at: &str, text: &str| format!(r#"<c r="{at}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let rows =
        format!("<row>{}{}</row><row>{}{cell}</row>", text("A1", "id"), text("B1", "v"), text("A2", "a"));
    raw_sheet(properties, &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"))
}

fn raw_sheet(properties: &str, sheet: &str) -> Vec<u8> {
    let relation = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationships><Relationship Id="r1" Type="{kind}" Target="{target}"/></Relationships>"#)
    };
    let sheets = r#"<sheets><sheet name="S" sheetId="1" r:id="r1"/></sheets>"#;
    zip(&[
        ("_rels/.rels", &relation("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", &format!("<workbook>{properties}{sheets}</workbook>")),
        ("xl/_rels/workbook.xml.rels", &relation("worksheet", "worksheets/s.xml")),
        (
            "xl/styles.xml",
            r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#,
        ),
        ("xl/worksheets/s.xml", sheet),
    ])
}

/// An archive with nothing compressed.
fn zip(parts: &[(&str, &str)]) -> Vec<u8> {
    let (mut files, mut directory) = (Vec::new(), Vec::new());
    let word = |value: usize| (value as u32).to_le_bytes();
    for (name, text) in parts {
        let shift = |crc: u32, _| crc >> 1 ^ ((crc & 1) * 0xEDB8_8320);
        let crc = !text.bytes().fold(!0, |crc, byte| (0..8).fold(crc ^ u32::from(byte), shift));
        let version_to_date = [20, 0, 0, 0, 0, 0, 0, 0, 33, 0];
        let sizes = [crc.to_le_bytes(), word(text.len()), word(text.len()), word(name.len())].concat();
        let common = [&version_to_date[..], &sizes].concat();
        directory.extend(
            [b"PK\x01\x02\x14\0", &common[..], &[0; 10], &word(files.len()), name.as_bytes()].concat(),
        );
        files.extend([b"PK\x03\x04", &common[..], name.as_bytes(), text.as_bytes()].concat());
    }
    let end =
        [*b"PK\x05\x06", word(0), word(parts.len() * 0x1_0001), word(directory.len()), word(files.len())];
    [files, directory, end.concat(), vec![0; 2]].concat()
}
